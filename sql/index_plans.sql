-- What the planner takes with its default settings.
\pset format unaligned
\pset tuples_only on
SET search_path = public, minima;
CREATE FUNCTION indexes_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN (SELECT coalesce(string_agg(DISTINCT regexp_replace(name #>> '{}', '.*_(\w+)_idx', '\1'), ' and '), 'no index')
            FROM jsonb_path_query(plan, '$.**."Index Name"') AS name);
END $$;

-- The table is never analysed at first. Its vectors are short, so that a scan is at its cheapest.
CREATE TABLE items WITH (autovacuum_enabled = off) AS
SELECT i AS id, i % 2 AS kind, ARRAY[sin(i), cos(3 * i), sin(7 * i)]::real[] AS v, hashint8extended(i, 0) AS hash FROM generate_series(1, 100000) AS i;
CREATE INDEX ON items USING minima (v);
CREATE INDEX ON items USING minima (hash);
CREATE INDEX ON items (id);
CREATE INDEX ON items (kind);
SET plan_cache_mode = force_generic_plan;
PREPARE nearest AS SELECT id FROM items ORDER BY cosine_distance(v, $1) LIMIT $2;
PREPARE within AS SELECT id FROM items WHERE cosine_distance(v, $1) < $2 ORDER BY cosine_distance(v, $3) LIMIT $4;
PREPARE of_one AS SELECT id FROM items WHERE id = $1 ORDER BY cosine_distance(v, $2) LIMIT 10;
CREATE VIEW choices AS SELECT indexes_of(replace(query, '@', $$cosine_distance(v, '{1,2,3}')$$)), query FROM unnest(ARRAY[
    'SELECT id FROM items ORDER BY @ LIMIT 10',
    'SELECT id FROM items ORDER BY @, id LIMIT 10 OFFSET 100',
    'SELECT id FROM items WHERE @ < 0.01',
    'SELECT count(*) FROM items WHERE 1 - @ > 0.99',
    'SELECT id FROM items WHERE (@, id) > (0.01, 7) ORDER BY @, id LIMIT 10',
    'SELECT id FROM items WHERE id BETWEEN 5 AND 9 ORDER BY @ LIMIT 10',
    'SELECT id FROM items WHERE id = 5 AND @ < 0.01',
    'SELECT id FROM items WHERE hamming_distance(hash, 5000000000) <= 6',
    'SELECT b.id FROM (SELECT * FROM items WHERE id = 5 LIMIT 1) AS a JOIN items AS b ON hamming_distance(a.hash, b.hash) <= 6',
    'SELECT b.id FROM items AS a JOIN items AS b ON a.id < b.id AND hamming_distance(a.hash, b.hash) <= 6 LIMIT 1',
    'DECLARE c CURSOR FOR SELECT id FROM items ORDER BY @',
    $$EXECUTE nearest('{1,2,3}', 10)$$,
    $$EXECUTE within('{1,2,3}', 0.01, '{1,2,3}', 10)$$,
    $$EXECUTE of_one(5, '{1,2,3}')$$]) AS query;
CREATE TABLE unanalysed AS TABLE choices;
TABLE unanalysed;
ANALYZE items;
DISCARD PLANS;
TABLE choices EXCEPT TABLE unanalysed;
SELECT indexes_of($$SELECT id FROM items WHERE kind = 1 ORDER BY cosine_distance(v, '{1,2,3}') LIMIT 10$$);

CREATE TABLE parts (LIKE items) PARTITION BY HASH (id);
CREATE TABLE part_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts TABLE items;
CREATE INDEX ON parts USING minima (v);
SELECT indexes_of(replace(query, '@', $$cosine_similarity(v, '{1,2,3}')$$)), query FROM unnest(ARRAY[
    'SELECT id FROM parts ORDER BY @ DESC LIMIT 10',
    'SELECT id FROM parts WHERE @ > 0.99',
    'SELECT parts.id FROM (VALUES (''{1,2,3}''::real[]), (''{3,2,1}'')) AS q (w) JOIN parts ON l2_distance(v, w) < 0.1']) AS query;

-- Hashes within a radius, from the tables of pieces: every hundredth row gets a twin, up to 9 bits away.
INSERT INTO items (id, hash) SELECT -id, hash # (SELECT bit_or(1::bigint << (hashint4(id + j) & 63)) FROM generate_series(0, id / 100 % 9) AS j)
FROM items WHERE id % 100 = 0;
SELECT count(*) FILTER (WHERE found = expected), count(*) FILTER (WHERE cardinality(found) > 1) > 10 FROM (
    SELECT ARRAY(SELECT id FROM items WHERE hamming_distance(hash, a.hash) <= 6 ORDER BY id) AS found,
           ARRAY(SELECT id FROM items WHERE bit_count((hash # a.hash)::bit(64)) <= 6 ORDER BY id) AS expected
    FROM items AS a WHERE a.id BETWEEN -3000 AND -1) AS both_ways;

DEALLOCATE ALL;
DROP VIEW choices;
DROP TABLE items, parts, unanalysed;
DROP FUNCTION indexes_of;
