\i sql/include/try.sql

SELECT try($$ SELECT minima.segment_min('\x00000000', 0) $$);
SELECT try($$ SELECT minima.segment_min('\x00000000', 1, 'float') $$);
SELECT try($$ SELECT minima.broadcast_min('\x0000000000', 1) $$);
SELECT try($$ SELECT minima.broadcast_min(minima.pack('{0, 0, 5, 2147483647, 2147483647, -1}', 'int32'), 3, 'int32', true) $$);
SELECT try($$ SELECT minima.broadcast_min(minima.pack('{-3e38, 3e38}'), 2, subtract => true) $$);

SELECT try($$ SELECT minima.elementwise_min('\x00', 'int32') $$);
SELECT try($$ SELECT minima.elementwise_min(d, 'uint8') FROM (VALUES ('\x00'::bytea), ('\x0000')) AS t (d) $$);
SELECT try($$ SELECT minima.elementwise_min('\x00000000', e) FROM (VALUES ('int32'), ('uint8')) AS t (e) $$);

SELECT try($$ SELECT minima.arg_min(1, point(1, 2)) $$);
SELECT try($$ SELECT minima.arg_max('{}'::json, 1) $$);
SELECT try($$ SELECT minima.arg_min(a COLLATE "C", a) OVER (), minima.arg_min(a, a COLLATE "C") OVER ()
              FROM (VALUES ('x')) AS t (a) $$);

DROP FUNCTION try;
