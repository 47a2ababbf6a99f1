\i sql/include/try.sql

SELECT try($$ SELECT minima.pack('{1, 256}', 'uint8') $$);
SELECT try($$ SELECT minima.pack('{1.5}', 'int32') $$);
SELECT try($$ SELECT minima.pack('{NaN}', 'int32') $$);
SELECT try($$ SELECT minima.pack('{1e39}') $$);
SELECT try($$ SELECT minima.pack('{1, NULL}') $$);
SELECT try($$ SELECT minima.unpack('\x000000', 'float64') $$);

SELECT try($$ SELECT minima.l2_distance(minima.pack('{1, 2}'), minima.pack('{1, 2, 3}')) $$);
SELECT try($$ SELECT minima.l1_distance('\x0000000000'::bytea, '\x0000000000') $$);
SELECT try($$ SELECT minima.inner_product(minima.pack('{0, 0}'), minima.pack('{1, Infinity}')) $$);
SELECT try($$ SELECT minima.cosine_distance(minima.pack('{NaN}'), minima.pack('{0}')) $$);

SELECT try($$ SELECT minima.vector_neighbors('SELECT 1, ARRAY[1]', 0) $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 1, ARRAY[1]', metric => 'euclidean') $$);
SELECT try($$ SELECT * FROM minima.vector_pairs('SELECT 1, ARRAY[1]', -1) $$);
SELECT try($$ SELECT * FROM minima.vector_pairs('SELECT 1, ARRAY[1]', 'NaN', 'inner_product') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 1, ''AACAPw==''::text') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 1, 2.5') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT ARRAY[1], 1') $$);
SELECT try($$ SELECT minima.vector_neighbors('VALUES (7, ARRAY[1, 2]), (1042, ARRAY[1])') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 7, ARRAY[1, 2]', against => 'SELECT 7, ARRAY[1]') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 7, ARRAY[1, NULL]') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 7, ARRAY[1e300::float8]') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT NULL::int, ARRAY[1]') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 7, ''abc''::bytea') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT 7, array_fill(1, ARRAY[262145])') $$);
SELECT try($$ SELECT minima.vector_neighbors('SELECT i, ARRAY[i] FROM generate_series(1, 10001) AS i', 10000) $$);

-- 1.0078124 is 3f80ffff, which backwards is a NaN.
SELECT try($$ SELECT minima.vector_neighbors('VALUES (1, float4send(1)), (2, float4send(1.0078124))') $$);

-- A long message is cut, in one of these two inside a character.
SELECT convert_from(textsend(try(format('SELECT minima.pack(''{1}'', %L)', start || repeat('é', 300)))), getdatabaseencoding())
       LIKE '22023 element must be %éé%'
FROM unnest('{"", x}'::text[]) AS start;

DROP FUNCTION try;
