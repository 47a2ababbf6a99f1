-- The lookups of a LATERAL subquery go in batches, and give the rows of single lookups.
\i sql/include/try.sql
\i sql/include/joined.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;
SET jit = off;
SET enable_seqscan = off;
SET enable_sort = off;
SET enable_memoize = off;

CREATE TABLE items AS SELECT i AS id, i % 50 AS tenant, hashint4(i / 3) # (1 << i % 32) AS hash, sha512(int4send(i / 2)) AS print,
    CASE WHEN i % 97 = 1 THEN '{0,0,0}' WHEN i % 97 <> 2 THEN ARRAY[sin(i), cos(3 * i), i % 2] END::real[] AS v
FROM generate_series(1, 3000) AS i;
CREATE INDEX ON items USING minima (v);
CREATE INDEX ON items USING minima (hash);
CREATE INDEX ON items USING minima (print);
CREATE INDEX ON items (tenant);
-- With repeated values, NULLs and vectors of zeros.
CREATE TABLE questions AS SELECT i AS id, hash, print, v, v::text AS spelt FROM generate_series(1, 400) AS i JOIN items ON id = i % 350;
ANALYZE items, questions;
DELETE FROM items WHERE id % 40 = 0;

-- The result, and whether batches have answered more than a few of its lookups.
CREATE FUNCTION batched(query text) RETURNS text LANGUAGE sql
RETURN (SELECT CASE WHEN NOT same THEN 'DIFFERS: ' ELSE '' END || result
            || CASE WHEN of_node(plan, 'Minima Read Ahead', 'Batched Lookups')::int > 20 THEN ', batched' ELSE '' END
        FROM joined(query));

SELECT batched(format('SELECT q.id, n.* FROM questions AS q LEFT JOIN LATERAL (SELECT id FROM items %s) AS n ON true', lookup)), lookup
FROM unnest(ARRAY[
    'ORDER BY cosine_distance(v, q.v), id LIMIT 3',
    'ORDER BY cosine_similarity(v, q.v) DESC NULLS LAST, id LIMIT 3',
    'ORDER BY l1_distance(v, q.spelt::real[]), id LIMIT 3',
    'WHERE l2_distance(v, q.v) < 0.05 ORDER BY l2_distance(v, q.v), id LIMIT 5',
    'ORDER BY hamming_distance(hash, q.hash), id LIMIT 4',
    'ORDER BY slice_distance(print, q.print, 16, 16), id LIMIT 2',
    -- Some need more rows than their batch has brought.
    'ORDER BY l2_distance(v, q.v), id LIMIT 1 + (q.id % 90 = 0)::int * 300',
    'WHERE (id + q.id) % 11 = 0 ORDER BY l2_distance(v, q.v), id LIMIT 2',
    -- One mask for all, and a mask or a radius for each.
    'WHERE tenant < 5 ORDER BY l2_distance(v, q.v), id LIMIT 2',
    'WHERE tenant = q.id % 50 ORDER BY l2_distance(v, q.v), id LIMIT 2',
    'WHERE l2_distance(v, q.v) < q.id / 2000.0 ORDER BY l2_distance(v, q.v), id LIMIT 2']) AS lookup;

SET enable_memoize = on;
SELECT batched('SELECT q.id, n.* FROM questions AS q, LATERAL (SELECT id FROM items ORDER BY slice_distance(print, q.print, 16, 16), id LIMIT 2) AS n');
SET enable_memoize = off;

CREATE TABLE parted (LIKE items) PARTITION BY HASH (id);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE items;
CREATE INDEX ON parted USING minima (v);
ANALYZE parted;
SELECT batched('SELECT q.id, n.* FROM questions AS q, LATERAL (SELECT l2_distance(v, q.v) FROM parted ORDER BY 1 LIMIT 3) AS n');
SELECT batched('SELECT k, n.* FROM generate_series(1, 3) AS k, LATERAL (SELECT sum(d::numeric) FROM questions AS q,
                LATERAL (SELECT l2_distance(v, q.v) AS d FROM items ORDER BY 1 LIMIT k) AS n WHERE q.id % 3 < k) AS n');

-- Rows that the plain plan does not reach raise no error, and call no volatile function.
UPDATE questions SET v = '{1,2}', spelt = 'x' WHERE id = 30;
CREATE TEMP TABLE ordered AS SELECT * FROM questions ORDER BY id;
ANALYZE ordered;
SELECT batched(query) FROM unnest(ARRAY[
    'SELECT q.id, n.* FROM ordered AS q, LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v), id LIMIT 1) AS n LIMIT 29',
    'SELECT q.id, n.* FROM ordered AS q, LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v), id LIMIT 1) AS n LIMIT 30',
    'SELECT q.id, n.* FROM ordered AS q, LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.spelt::real[]), id LIMIT 1) AS n LIMIT 29',
    'SELECT q.id, n.* FROM ordered AS q, LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v), id LIMIT 1) AS n WHERE 1 / (30 - q.id) < 9 LIMIT 29',
    'SELECT q.id, n.* FROM (SELECT id, v FROM ordered WHERE id < 29 UNION ALL (SELECT id, v FROM ordered ORDER BY 1 / (id - 7))) AS q,
        LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v), id LIMIT 1) AS n LIMIT 25',
    'SELECT q.id, n.* FROM ordered AS q, LATERAL (SELECT id FROM items WHERE q.id <> 30 ORDER BY l2_distance(v, q.spelt::real[]), id LIMIT 1) AS n']) AS query;
CREATE SEQUENCE calls;
BEGIN;
DECLARE nearest NO SCROLL CURSOR FOR SELECT n.id FROM (SELECT v, nextval('calls') FROM ordered) AS q,
    LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v) LIMIT 1) AS n;
MOVE 20 IN nearest;
SELECT currval('calls');
COMMIT;
SELECT bool_and(q.call = currval('calls')) FROM (SELECT v, nextval('calls') AS call FROM ordered WHERE id > 30) AS q,
    LATERAL (SELECT id FROM items ORDER BY l2_distance(v, q.v) LIMIT 1) AS n;

DROP SEQUENCE calls;
DROP TABLE items, questions, parted, ordered;
DROP FUNCTION batched, failing_joins, checked, of_node, joined, try;
