-- pgvector's operators through the index give the rows and the distances of a sequential scan. No shape may fail.
\i sql/include/try.sql
\i sql/include/shapes.sql
\i sql/include/joined.sql
\set SHOW_CONTEXT never
SET jit = off;
CREATE SCHEMA elsewhere;
CREATE EXTENSION vector SCHEMA elsewhere;
CREATE EXTENSION pg_minima_vector;
SET search_path = public, elsewhere;
SELECT count(*), bool_and(amvalidate(oid)) FROM pg_opclass WHERE opcnamespace = 'public'::regnamespace;

-- Rows of the same components in other orders are equally far from a constant vector, but for the rounding of float32.
-- Others are NULL, zeros, repeated, or such that pgvector's sums overflow or underflow.
CREATE TABLE items AS SELECT i AS id, CASE
    WHEN i % 97 = 2 THEN NULL
    WHEN i % 97 = 1 THEN array_fill(0::float8, ARRAY[24])
    ELSE ARRAY(SELECT (1 + sin(j * (1 + i % 9))) * CASE i % 97 WHEN 3 THEN 1e-23 WHEN 4 THEN 1e-20 WHEN 5 THEN 1e19 WHEN 6 THEN -1e38 ELSE 1 END
               FROM generate_series(1, 24) AS j ORDER BY hashint4(j * (i / 2)), j)
END::vector(24) AS v FROM generate_series(1, 900) AS i;
CREATE INDEX ON items USING minima (v vector_cosine_ops) WITH (m = 16, ef_construction = 64);
CREATE TABLE "values" AS SELECT quote_literal(array_fill(x, ARRAY[24])::vector) AS value FROM unnest('{0.7, 0, 1e-22, 3e19}'::float8[]) AS x;
SELECT count(*) > 100 AS float32_orders_otherwise FROM (
    SELECT row_number() OVER (ORDER BY v <-> q, id) <> row_number() OVER (ORDER BY minima.l2_distance(v, q), id) AS differs
    FROM items, CAST(array_fill(0.7, ARRAY[24]) AS vector) AS q) AS s WHERE differs;
SELECT failing_shapes('items', format('v %s %s', operator, value)) FROM unnest('{<=>, <->, <+>, <#>}'::text[]) AS operator, "values";
SELECT failing_shapes('items', format(distance, value)) FROM (SELECT * FROM "values" LIMIT 1) AS first, unnest(ARRAY[
    '%s <=> v', 'cosine_distance(v, %s)', 'minima.cosine_distance(v, %s::vector)', 'minima.l2_distance(v::real[], %s::vector::real[]::float8[])']) AS distance;

-- An expression, with halves of all sizes.
CREATE TABLE small AS SELECT id, v FROM items WHERE id % 97 NOT IN (5, 6);
INSERT INTO small VALUES (0, array_fill(65000, ARRAY[24])), (-1, array_fill(-1e-7, ARRAY[24]));
CREATE INDEX ON small USING minima ((v::halfvec(24)) halfvec_l2_ops);
CREATE INDEX ON small USING minima ((binary_quantize(v - array_fill(1, ARRAY[24])::vector)::bit(24)) bit_hamming_ops);
SELECT failing_shapes('small', format('v::halfvec(24) %s %s', operator, value))
FROM unnest('{<=>, <->, <+>, <#>}'::text[]) AS operator, (SELECT * FROM "values" LIMIT 2) AS first;
SELECT failing_shapes('small', format(distance, 'binary_quantize(v - array_fill(1, ARRAY[24])::vector)::bit(24)', '99999::bit(24)'))
FROM unnest(ARRAY['%s <~> %s', 'minima.hamming_distance(%s, %s)']) AS distance;
CREATE TABLE strings AS SELECT i AS id, hashint4(i)::bit(20) AS v FROM generate_series(1, 300) AS i;
CREATE INDEX ON strings USING minima (v);
SELECT failing_shapes('strings', 'v <~> 7::bit(20)');

-- Joins, with radii that are distances of their own pairs.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_nestloop = off;
CREATE TABLE sample AS SELECT id, id % 2 AS tag, v FROM items WHERE id % 97 < 7 AND id < 200 OR id % 18 < 2 AND id < 400;
SELECT failing_joins(format(condition, distance), 'sample')
FROM unnest('{a.v <=> b.v, a.v <-> b.v, a.v <+> b.v, a.v <#> b.v}'::text[]) AS distance,
    unnest(ARRAY['%1$s <= (SELECT %1$s FROM items AS a, items AS b WHERE a.id = 18 AND b.id = 36)',
                 '1 - (%1$s) > (SELECT 1 - (%1$s) FROM items AS a, items AS b WHERE a.id = 18 AND b.id = 55)']) AS condition;
SELECT failing_joins(condition, '(SELECT * FROM sample WHERE id % 97 NOT IN (5, 6))')
FROM unnest(ARRAY['a.v::halfvec <-> b.v::halfvec < 4', 'inner_product(a.v, b.v) > 30', 'a.id::bit(9) <~> b.id::bit(9) < 2']) AS condition;
SELECT result, same, of_node(plan, 'Minima Read Ahead', 'Batched Lookups')::int > 20 AS is_batched
FROM joined('SELECT q.id, n.* FROM sample AS q, LATERAL (SELECT id FROM items ORDER BY v <=> q.v, id LIMIT 3) AS n');
RESET enable_nestloop;

-- The default class, the most dimensions, and the plan as it is written.
CREATE TABLE long AS SELECT i AS id, ARRAY(SELECT sin(i * j) FROM generate_series(1, 16000) AS j)::vector AS v FROM generate_series(1, 30) AS i;
CREATE INDEX ON long USING minima (v);
SELECT * FROM both_ways('SELECT id, v <=> (SELECT v FROM long WHERE id = 3) FROM long ORDER BY 2');
CREATE TABLE plane AS SELECT i AS id, ARRAY[i, 1]::vector AS v FROM generate_series(1, 2000) AS i;
CREATE INDEX ON plane USING minima (v vector_l2_ops);
EXPLAIN (COSTS off) SELECT id FROM plane ORDER BY v <=> '[3,1]' LIMIT 5;
EXPLAIN (COSTS off) SELECT id FROM plane WHERE v <-> '[3,1]' < 2;

SELECT try($$SELECT id FROM plane ORDER BY v <=> '[1,2,3]' LIMIT 1$$), try($$SELECT id FROM plane WHERE v <-> '[1]' < 1$$);
SELECT try($$INSERT INTO plane VALUES (0, '[1,2,3]')$$);
SELECT try('CREATE INDEX ON plane USING minima (v) WITH (lists = 100)');

DROP TABLE items, small, strings, sample, long, plane, "values";
DROP EXTENSION pg_minima_vector, vector;
DROP SCHEMA elsewhere;
DROP FUNCTION both_ways, failing_shapes, failing_joins, checked, of_node, joined, try;
