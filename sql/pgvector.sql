-- pgvector's types as the data of a search.
SET search_path = public, minima;
\i sql/include/compare.sql
\i sql/include/try.sql
CREATE SCHEMA elsewhere;
CREATE EXTENSION vector SCHEMA elsewhere;
CREATE DOMAIN plane AS elsewhere.vector(2);

-- The distance from (0, 0) to (3, 4), as each type.
SELECT data, distance
FROM unnest(ARRAY[$$'[3, 4]'::elsewhere.vector$$, $$'[3, 4]'::plane$$, $$'[3, 4]'::elsewhere.halfvec$$]) AS data,
    vector_neighbors('SELECT 1, ' || data, metric => 'l2', against => $$SELECT 2, '{0, 0}'::real[]$$);

-- Stored with a short header, with a long one, and out of line, a vector gives what its cast gives.
CREATE TABLE items AS
SELECT dimensions, id, (SELECT array_agg(sin(id * i)) FROM generate_series(1, dimensions) AS i)::elsewhere.vector AS data
FROM unnest(ARRAY[3, 256, 16000]) AS dimensions, generate_series(1, 20) AS id;
INSERT INTO items VALUES (3, 21, NULL);
SELECT dimensions, compared.*
FROM unnest(ARRAY[3, 256, 16000]) AS dimensions,
    format('SELECT * FROM vector_neighbors($$SELECT id, data%%s FROM items WHERE dimensions = %s$$, 3)', dimensions) AS search,
    compare(format(search, ''), format(search, '::real[]')) AS compared;

SELECT try($q$SELECT vector_neighbors($$VALUES (1, '[1, 2]'::elsewhere.vector), (2, '[1, 2, 3]')$$)$q$);

DROP TABLE items;
DROP DOMAIN plane;
DROP EXTENSION vector;
DROP SCHEMA elsewhere;
DROP FUNCTION compare, try;
