-- Bad input gets an error that names the cause, and the connection goes on working.
CREATE TABLE v (id int, label text, data bytea);
INSERT INTO v VALUES (1, 'one', '\x01'), (2, 'two', '\x03');
\i sql/include/try.sql
CREATE FUNCTION try_arguments(arguments text) RETURNS text LANGUAGE sql
    RETURN try('SELECT * FROM minima.slice_neighbors(''SELECT id, data FROM v'', ' || arguments || ')');
CREATE FUNCTION try_query(query text) RETURNS text LANGUAGE sql
    RETURN try(format('SELECT * FROM minima.slice_pairs(%L, 1, 1)', query));

-- Arguments.
SELECT try($$SELECT minima.slice_distance('a', 'b', 0, 1)$$);
SELECT try_arguments('1, -4');
SELECT try_arguments('1, 1, k => 0');
SELECT try_arguments('1, 1, max_distance => -0.5');
SELECT try_arguments($$1, 1, max_distance => 'NaN'$$);
SELECT try_arguments('1, 1, part => -1');
SELECT try_arguments('1, 1, parts => 0');
SELECT try_arguments('1, 1, part => 3, parts => 3');
SELECT try_arguments($$1, 1, metric => 'l2'$$);
SELECT try_arguments('1, 1, min_activity => -1');
SELECT try($$SELECT minima.slice_distance('a', 'b', 1, 1, min_activity => 'NaN')$$);
SELECT try($$SELECT * FROM minima.slice_groups('SELECT id, data FROM v', 1, 1, -1)$$);

-- Columns.
SELECT try_query('SELECT id FROM v');
SELECT try_query('TABLE v');
SELECT try_query('SELECT data, id FROM v');
SELECT try_query('SELECT md5(label)::uuid, data FROM v WHERE false');
SELECT try_query('SELECT id, label FROM v');
SELECT try($$SELECT * FROM minima.components('SELECT id FROM v')$$);
SELECT try($$SELECT * FROM minima.components('SELECT id, id, 0.5 FROM v')$$);
SELECT try($$SELECT * FROM minima.components('SELECT id, label FROM v')$$);

-- Ids.
SELECT try_query('SELECT nullif(id, 2), data FROM v');
SELECT try_query('SELECT 7, data FROM v');
SELECT try($$SELECT * FROM minima.components('SELECT id, nullif(id, 2) FROM v')$$);
SELECT try_arguments($$1, 1, against => 'SELECT 7, data FROM v'$$);
SELECT try('SELECT minima.closest_pair(nullif(id, 2), data, 1, 1) FROM v');
SELECT try('SELECT minima.closest_pair(7, data, 1, 1) FROM v');
SELECT try('SELECT minima.closest_pair(id, data, id, 1) FROM v');

-- Limits.
SELECT try($$SELECT minima.slice_distance(b, b, 20000000, 1) FROM CAST(repeat('x', 17000000) AS bytea) AS b$$);
SELECT try($$SELECT * FROM minima.slice_neighbors('SELECT i, int4send(i) FROM generate_series(1, 20000) AS i', 1, 1, 10000)$$);

-- A query only reads, and its own errors come through whole.
CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'DELETE FROM v RETURNING id';
SELECT try_query(' ; ');
SELECT try_query('SELECT id, data FROM v; DROP TABLE v');
SELECT try_query('DELETE FROM v RETURNING id, data');
SELECT try_query('WITH gone AS (DELETE FROM v RETURNING id, data) TABLE gone');
SELECT try_query('SELECT id, data INTO copied FROM v');
SELECT try_query('SELECT id, data FROM v FOR UPDATE');
SELECT try_query('SELECT sneak(), data FROM v');
SELECT try_query('SELECT id, dta FROM v');
SELECT try_query('SELECT 1 / (id - 2), data FROM v');

-- The transaction can write again after a call, whether that worked or not.
BEGIN;
SELECT try_query('SELECT sneak(), data FROM v');
INSERT INTO v VALUES (3, 'three', '\x08');
SELECT count(*) FROM minima.slice_pairs('SELECT id, data FROM v', 1, 1);
INSERT INTO v VALUES (4, 'four', '\x0a');
COMMIT;

DROP FUNCTION try_arguments, try_query, try, sneak;
DROP TABLE v;
