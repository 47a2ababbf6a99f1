-- Lookups through the index against the same queries without it. Each count of differences must be 0.
\i sql/include/try.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;

\i sql/include/both_ways.sql

CREATE FUNCTION noise(seed int, bytes int) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN (SELECT substr(string_agg(sha512(int4send(seed) || int4send(i)), '' ORDER BY i), 1, bytes) FROM generate_series(0, bytes / 64) AS i);

-- 200 tracks, each ending in one of 20 passages. Then a NULL, an empty, a short and a long one.
CREATE TABLE tracks (id int, data bytea, note text) WITH (autovacuum_enabled = off, fillfactor = 80);
INSERT INTO tracks SELECT i, noise(i, i / 5 + 4 * (i % 20)) || noise(i % 20, 60) FROM generate_series(20, 219) AS i WHERE i < 100;
CREATE INDEX tracks_data ON tracks USING minima (data);
INSERT INTO tracks SELECT i, noise(i, i / 5 + 4 * (i % 20)) || noise(i % 20, 60) FROM generate_series(20, 219) AS i WHERE i >= 100;
INSERT INTO tracks VALUES (1, NULL), (2, ''), (3, noise(0, 10)), (4, noise(4, 30000) || noise(0, 60));

CREATE VIEW checks AS SELECT name, r.* FROM (VALUES
    ('within', 'SELECT id FROM tracks WHERE slices_within(data, noise(0, 60), 32, 4, 1) ORDER BY id'),
    ('seeded', $$SELECT id FROM tracks WHERE slices_within(noise(0, 60), data, 32, 4, 1, 'hamming', seeded => true) ORDER BY id$$),
    ('lags', $$SELECT id FROM tracks WHERE slices_within(noise(0, 60), data, 32, 4, 1, lags => '[8,20]') ORDER BY id$$),
    ('other side', $$SELECT id FROM tracks WHERE slices_within(data, noise(0, 60), 32, 4, 1, lags => '[-20,-8]') ORDER BY id$$),
    ('and', 'SELECT id FROM tracks WHERE slices_within(data, noise(0, 60), 32, 4, 1) AND slices_within(data, noise(40, 8), 8, 4, 0) ORDER BY id'),
    ('or', 'SELECT id FROM tracks WHERE slices_within(data, noise(0, 60), 32, 4, 1) OR slices_within(data, noise(45, 8), 8, 4, 0) ORDER BY id'),
    ('join', 'SELECT i, id FROM generate_series(0, 2) AS i JOIN tracks ON slices_within(data, noise(i, 60), 32, 1, 0) ORDER BY 1, 2'),
    ('nearest', 'SELECT id FROM tracks ORDER BY slice_distance(data, noise(0, 60), 32, 4), id'),
    ('retired name', 'SELECT id FROM tracks ORDER BY _slice_distance_7(data, noise(0, 60), 32, 4), id'),
    ('seeds, nulls first', 'SELECT id FROM tracks ORDER BY slice_distance(data, noise(0, 60), 32, 4, seeded => true) NULLS FIRST, id'),
    ('empty value', $$SELECT id FROM tracks ORDER BY slice_distance(data, '', 32, 4), id$$),
    ('null value', 'SELECT id FROM tracks WHERE slices_within(data, (SELECT NULL::bytea), 32, 4, 1)'),
    ('hashes', 'SELECT id FROM tracks WHERE length(data) = 104 OR data IS NULL ORDER BY hamming_distance(noise(5, 104), data), id')
) AS c (name, query), both_ways(query) AS r;
TABLE checks;
SELECT "rows", host_bytes > 30000 FROM indexes WHERE index = 'tracks_data'::regclass;

-- Changes, a rollback, and TIDs that are used again.
UPDATE tracks SET note = 'hot' WHERE id % 3 = 0;
UPDATE tracks SET data = noise(0, 60) WHERE id = 21;
DELETE FROM tracks WHERE id IN (4, 40, 60);
BEGIN;
INSERT INTO tracks VALUES (300, noise(0, 60));
SELECT bool_and(uses_index AND same) FROM checks;
ROLLBACK;
VACUUM tracks;
INSERT INTO tracks SELECT i, noise(i, 70) FROM generate_series(400, 420) AS i;
SELECT bool_and(uses_index AND same) FROM checks;
SELECT "rows" = (SELECT count(*) FROM tracks) FROM indexes WHERE index = 'tracks_data'::regclass;

-- The room of removed rows is used again, so rewriting the table's values many times does not grow the index.
CREATE TEMP TABLE sizes (bytes bigint);
\set rewrite 'UPDATE tracks SET data = substr(data, 2) || substr(data, 1, 1) \\; INSERT INTO tracks SELECT -1, noise(1, 90000) \\; DELETE FROM tracks WHERE id = -1; VACUUM tracks; INSERT INTO sizes SELECT pg_relation_size(''tracks_data'') FROM checks WHERE name = ''within'' AND same;'
:rewrite :rewrite :rewrite :rewrite :rewrite :rewrite
SELECT count(*), max(bytes) < 1.5 * min(bytes) FROM sizes;
SELECT bool_and(uses_index AND same) FROM checks;

REINDEX INDEX CONCURRENTLY tracks_data;
SELECT bool_and(uses_index AND same) FROM checks;
BEGIN;
TRUNCATE tracks;
INSERT INTO tracks VALUES (1, noise(0, 60));
SELECT bool_and(same), max("rows") FROM checks;
ROLLBACK;
SELECT bool_and(uses_index AND same) FROM checks;

-- Float vectors: partitioned, unlogged in part, with NULLs, vectors of zeros and many ties.
CREATE TABLE points (id int, embedding bytea) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF points FOR VALUES FROM (0) TO (1000);
CREATE UNLOGGED TABLE high PARTITION OF points DEFAULT;
CREATE INDEX ON points USING minima (embedding float_ops);
INSERT INTO points SELECT i, CASE WHEN i % 500 = 9 THEN pack('{0,0,0}') WHEN i % 500 <> 7 THEN pack(ARRAY[i % 7, hashint4(i) % 9, sin(i)]) END FROM generate_series(1, 5000) AS i;
ANALYZE points;
SELECT call, r.* FROM unnest(ARRAY['cosine_distance(embedding, $)', 'l2_distance($, embedding)', 'l1_distance(embedding, $) NULLS FIRST',
                                   'cosine_distance(embedding, $) NULLS FIRST', $$cosine_distance(embedding, pack('{0,0,0}'))$$,
                                   'negative_inner_product(embedding, $)', 'inner_product(embedding, $) DESC', 'inner_product(embedding, $) DESC NULLS LAST',
                                   'inner_product(embedding, $)', 'l2_distance(embedding, $) DESC']) AS call,
    both_ways(format('SELECT id FROM points ORDER BY %s, id LIMIT 4999', replace(call, '$', $$pack('{1,-2,0.5}')$$))) AS r;
SELECT * FROM both_ways($$SELECT q.id, n.id FROM points AS q, LATERAL (
    SELECT id FROM points WHERE id % 100 = 0 ORDER BY l2_distance(embedding, q.embedding), id LIMIT 3) AS n WHERE q.id < 9 ORDER BY 1, 2$$);

-- What cannot be computed before the scan is left to a sort; and parallel workers can look up.
SELECT * FROM both_ways('SELECT id FROM low ORDER BY l2_distance(embedding, pack(ARRAY[count(*) OVER (), 0, 0])), id LIMIT 3');
SELECT * FROM both_ways($$SELECT id FROM low ORDER BY l2_distance(embedding, unnest(ARRAY[pack('{1,0,0}'), pack('{0,1,0}')])), id LIMIT 3$$);
SELECT * FROM both_ways($$SELECT id FROM low TABLESAMPLE bernoulli (50) REPEATABLE (1) ORDER BY l1_distance(embedding, pack('{1,1,1}')), id LIMIT 3$$);
BEGIN;
SELECT count(set_config(name, 'on', true)) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT id FROM high ORDER BY l2_distance(embedding, pack(ARRAY[4000 % 7, hashint4(4000) % 9, sin(4000)])) LIMIT 1;
COMMIT;

-- The planner takes it unasked.
EXPLAIN (COSTS OFF) SELECT id FROM high ORDER BY cosine_distance(embedding, '\x0000803f0000803f0000803f') LIMIT 3;

-- A partial index of an expression.
CREATE TABLE prints AS SELECT i AS id, ARRAY[i % 10, i % 7, i] AS items FROM generate_series(1, 300) AS i;
CREATE INDEX CONCURRENTLY ON prints USING minima (to_bytes(items)) WHERE id > 100;
SELECT r.* FROM unnest('{100, 99}'::int[]) AS least_id, both_ways(format(
    $$SELECT id FROM prints WHERE id > %s AND slices_within(to_bytes(items), to_bytes(ARRAY[3, 4]), 8, 4, 0) ORDER BY id$$, least_id)) AS r;

-- Errors are those of the functions, and of values that do not fit.
SET enable_seqscan = off;
SELECT try($$SELECT id FROM high ORDER BY l2_distance(embedding, pack('{1,2}')) LIMIT 1$$);
SELECT try($$SELECT id FROM tracks ORDER BY hamming_distance(data, noise(1, 999)) LIMIT 1$$) ~ '^22000 a has \d+ bytes, but b has 999';
SELECT try($$SELECT id FROM tracks WHERE slices_within(data, 'a', 0, 1, 1)$$);
SELECT try($$INSERT INTO low VALUES (1, pack('{1,2}'))$$);
SELECT try($$INSERT INTO low VALUES (1, '\x0000c07f0000000000000000')$$);
SELECT try($$INSERT INTO low VALUES (1, 'abc')$$);
SELECT try($$INSERT INTO low VALUES (1, '')$$);
SELECT try($$CREATE INDEX ON tracks USING minima (data) WITH (lists = 100)$$);
SELECT try($$CREATE UNIQUE INDEX ON tracks USING minima (data)$$);
SELECT try($$SELECT pack('{1}') <@~> '(l2_distance,,,,,,,,,,)'::_lookup$$);
RESET enable_seqscan;

-- Once all vectors are gone for good, another length is taken, with no VACUUM.
BEGIN;
DELETE FROM low WHERE embedding IS NOT NULL;
SELECT try($$INSERT INTO low VALUES (1, pack('{1,2}'))$$);
COMMIT;
INSERT INTO low VALUES (1, pack('{1,2}'));
SELECT * FROM both_ways($$SELECT id FROM low ORDER BY l2_distance(embedding, pack('{1,2}')), id$$);
SELECT try($$INSERT INTO low VALUES (2, pack('{1,2,3}'))$$);
TRUNCATE low;
SELECT try($$INSERT INTO low VALUES (1, pack('{1}')); DELETE FROM low; INSERT INTO low VALUES (2, pack('{1,2}'))$$);

-- Replaced rows do not keep an index from being built, whatever they held.
CREATE TABLE models AS SELECT i AS id, CASE i WHEN 1 THEN 'abc' WHEN 2 THEN '' ELSE pack(ARRAY[i, i]) END AS embedding
FROM generate_series(1, 100) AS i;
BEGIN;
UPDATE models SET embedding = pack(ARRAY[id, 0, 0]);
CREATE INDEX ON models USING minima (embedding float_ops);
COMMIT;
SELECT * FROM both_ways($$SELECT id FROM models ORDER BY l2_distance(embedding, pack('{50.2,0,0}'))$$);

-- The classes are sound, and one that mixes up their operators is not.
BEGIN;
CREATE OPERATOR CLASS swapped FOR TYPE bytea USING minima AS OPERATOR 2 @~ (bytea, _lookup);
CREATE OPERATOR CLASS mixed FOR TYPE bytea USING minima AS
    OPERATOR 1 @~ (bytea, _lookup), OPERATOR 3 <@~> (bytea, _lookup) FOR ORDER BY pg_catalog.float_ops;
SELECT opcname, amvalidate(c.oid) FROM pg_opclass AS c JOIN pg_am ON pg_am.oid = opcmethod WHERE amname = 'minima' ORDER BY 1;
ROLLBACK;

DROP VIEW checks;
DROP TABLE tracks, points, prints, models;
SELECT count(*) FROM indexes;
DROP FUNCTION both_ways, noise, try;
