-- A join on a radius gives the rows of PostgreSQL's own plan. No generated join may be listed.
\i sql/include/try.sql
\i sql/include/joined.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;
SET jit = off;
-- The tables are small, and their equalities would get a hash join.
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- With NULLs, vectors of zeros, duplicates, and ties at the radius. A row of `long` is large enough to be kept whole.
CREATE TABLE doubles AS SELECT i AS id, nullif(i % 4, 3) AS tag,
    CASE WHEN i % 23 = 1 THEN '{0,0,0}' WHEN i % 23 <> 2 THEN ARRAY[i % 7 - 3, i % 5 + (i % 3) * 1e-12, i % 2] END::float8[] AS v
FROM generate_series(1, 90) AS i;
CREATE TABLE few_doubles AS SELECT id + 20 AS id, tag::bigint, v FROM doubles WHERE id % 2 = 0 ORDER BY hashint4(id);
CREATE TABLE long AS SELECT id, tag, CASE WHEN v IS NOT NULL THEN v::real[] || array_fill(0::real, ARRAY[60]) END AS v FROM doubles;
ANALYZE doubles, few_doubles, long;
SELECT failing_joins(condition, 'doubles', other)
FROM unnest(ARRAY['l2_distance(a.v, b.v) < 1', '1 >= l2_distance(b.v, a.v)', 'l1_distance(a.v, b.v) = 2', 'a.v <=> b.v <= 0',
                  'cosine_similarity(a.v, b.v) >= 0.8', '1 - cosine_distance(a.v, b.v) > 0.99::real', 'inner_product(a.v, b.v) > 17',
                  '0 < inner_product(a.v, b.v)']) AS condition,
    unnest(ARRAY[NULL, 'few_doubles']) AS other;
SELECT failing_joins('cosine_distance(a.v, b.v) < 0.05', 'long');
SELECT failing_joins('l2_distance(a.v, b.v) <= 1', 'long', '(SELECT * FROM long WHERE id <> 70)');
SELECT failing_joins(format('l2_distance(%s, %s) <= 1', replace(form, '@', 'a.v'), replace(form, '@', 'b.v')), 'doubles')
FROM unnest('{pack(@), @::int[], @::numeric[], @::text}'::text[]) AS form;
SELECT checked('SELECT a.id, b.id FROM doubles AS a LEFT JOIN doubles AS b ON l2_distance(a.v, b.v) ' || radius), radius
FROM unnest(ARRAY['< 0', '< -1', '< (SELECT NULL::float8)', $$< 'NaN'$$, $$<= 'infinity'$$, $$< '-infinity'$$, '< (SELECT min(id) FROM doubles)']) AS radius;

CREATE TABLE hashes AS SELECT i AS id, nullif(i % 4, 3) AS tag, CASE WHEN i % 23 <> 2 THEN hashint4(i / 6) # (1 << i % 32) END AS v
FROM generate_series(1, 90) AS i;
ANALYZE hashes;
SELECT failing_joins(format('hamming_distance(%s) %s', arguments, radius), 'hashes')
FROM (VALUES ('a.v, b.v', '<= 2'), ('a.v, b.v', '< 2'), ('a.v, b.v::bigint', '< 2.5'), ('a.v::bigint, b.v::bigint', '= 2'),
             ('a.v::bit(21), b.v::bit(21)', '<= 1'), ('int4send(a.v), int4send(b.v)', '<= 11'),
             ($$lpad(to_hex(a.v), 9, '0'), lpad(to_hex(b.v), 9, '0')$$, '< 3')) AS cases (arguments, radius);

-- Tracks of several lengths, some stored out of line, some too short and some empty. Those of a family share a passage.
CREATE FUNCTION noise(seed int, items int) RETURNS bytea LANGUAGE sql
RETURN coalesce((SELECT string_agg(int4send(hashint4(seed * 1000 + i)), '') FROM generate_series(1, items) AS i), '');
CREATE TABLE tracks AS SELECT i AS id, nullif(i % 4, 3) AS tag,
    CASE WHEN i % 11 = 1 THEN noise(i, i / 12) WHEN i % 11 <> 2 THEN noise(i, i % 3) || noise(-(i % 5), 60) || noise(i + 100, (i % 13 = 0)::int * 700) END AS v
FROM generate_series(1, 30) AS i;
ANALYZE tracks;
SELECT failing_joins(condition, 'tracks')
FROM unnest(ARRAY['slice_distance(a.v, b.v, 32, 8) <= 10', 'slice_distance(a.v, b.v, 32, 4) = 0',
                  $$slice_distance(a.v, b.v, 32, 4, lags => '[0,5)') < 1$$, $$slices_within(b.v, a.v, 32, 4, 1, 'hamming', '[1,9)')$$,
                  'slices_within(a.v, b.v, 32, 4, 20, seeded => true)', 'shares_audio(a.v, b.v)']) AS condition;

-- Sides of other kinds, empty ones, and a join inside others.
CREATE TABLE parted (LIKE hashes) PARTITION BY HASH (id);
CREATE TABLE parted_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted TABLE hashes;
CREATE VIEW fenced WITH (security_barrier) AS SELECT * FROM hashes WHERE id % 9 <> 0;
ANALYZE parted;
SELECT failing_joins('hamming_distance(a.v, b.v) <= 2', one, other)
FROM (VALUES ('parted', NULL), ('fenced', 'parted'), ('(TABLE hashes UNION ALL TABLE hashes)', 'fenced')) AS sides (one, other);
SELECT checked(replace(query, '@', 'hamming_distance(a.v, b.v) <= 2'))
FROM unnest(ARRAY[
    'WITH t AS MATERIALIZED (TABLE hashes) SELECT * FROM t AS a JOIN t AS b ON a.id < b.id AND @',
    'SELECT * FROM hashes AS a LEFT JOIN (SELECT * FROM hashes WHERE id < 0) AS b ON @',
    'SELECT * FROM (SELECT * FROM hashes WHERE id < 0) AS a JOIN hashes AS b ON @',
    'SELECT a, b FROM hashes AS a JOIN hashes AS b ON @ JOIN hashes AS c ON hamming_distance(b.v, c.v) < 1',
    'SELECT * FROM hashes AS c LEFT JOIN hashes AS a ON a.id = c.id + 9 LEFT JOIN hashes AS b ON @',
    'SELECT a.id, n FROM hashes AS a LEFT JOIN (SELECT v, coalesce(tag, 9) AS n FROM hashes) AS b ON @ AND n > 0 WHERE n IS DISTINCT FROM 2',
    'SELECT r, (SELECT count(*) FROM hashes AS a, hashes AS b WHERE a.id > r * 9 AND hamming_distance(a.v, b.v) <= r) FROM generate_series(0, 4) AS r',
    'SELECT r, n FROM generate_series(0, 4) AS r, LATERAL (SELECT count(*) AS n FROM (SELECT FROM hashes AS a, hashes AS b WHERE @ LIMIT r * 200) AS s) AS t',
    'SELECT a.id FROM hashes AS a LEFT JOIN hashes AS b ON @ WHERE now() IS NOT NULL',
    'SELECT a.id FROM hashes AS a LEFT JOIN hashes AS b ON @ WHERE 1 / (a.id - 1) < 9 AND NOT EXISTS (TABLE doubles)',
    'SELECT a.id FROM hashes AS a JOIN hashes AS b ON @ AND a.id IN (SELECT b.id + t.tag FROM hashes AS t WHERE t.id = a.id)']) AS query;
-- These need a nested loop.
SELECT checked('SELECT a.id, b.id FROM hashes AS a JOIN hashes AS b ON ' || condition), condition
FROM unnest(ARRAY['hamming_distance(a.v, b.v) <= a.tag', 'hamming_distance(a.v, b.v) > 24', 'hamming_distance(a.v, b.v) < 2 AND random() < a.id + b.id']) AS condition;
-- A band that an index can look up is left to it, and so is a change of a partitioned table to PostgreSQL.
CREATE TABLE frames AS TABLE hashes;
CREATE INDEX ON frames (id);
INSERT INTO frames SELECT i, 0, hashint4(i) FROM generate_series(100, 2000) AS i;
ANALYZE frames;
SELECT checked('SELECT a.id, b.id FROM frames AS a JOIN frames AS b ON b.id BETWEEN a.id + 1 AND a.id + 5 AND hamming_distance(a.v, b.v) <= 2');
SELECT try('EXPLAIN (VERBOSE) DELETE FROM parted AS a USING hashes AS b WHERE hamming_distance(a.v, b.v) <= 2');

-- Bad values and unequal lengths are an error only for a pair that passes the other conditions.
CREATE TABLE mixed AS SELECT id, tag, v, v::text AS spelt FROM doubles;
UPDATE mixed SET v = v || 1::float8, spelt = spelt || 'x' WHERE tag = 2 AND v IS NOT NULL;
INSERT INTO mixed VALUES (100, 7, '{1,NaN,0}'), (101, 8, '{1,NULL,0}'), (102, 9, '{}');
ANALYZE mixed;
SELECT checked('SELECT a.id, b.id FROM mixed AS a JOIN mixed AS b ON ' || condition), condition
FROM unnest(ARRAY['a.id < b.id AND l2_distance(a.v, b.v) < 1',
                  'a.id < b.id AND a.tag = b.tag AND l2_distance(a.v, b.v) < 1',
                  'a.id < b.id AND a.tag - b.tag = 0 AND cosine_distance(a.v, b.v) < 0.1',
                  'a.id <= b.id AND a.tag = b.tag AND l2_distance(a.v, b.v) < 1',
                  'a.tag + b.tag < 2 AND l2_distance(a.spelt, b.spelt) < 1',
                  'a.tag + b.tag < 2 AND l2_distance(a.spelt::float8[], b.spelt::float8[]) < 1',
                  'a.tag + b.tag < 3 AND l2_distance(a.spelt::float8[], b.spelt::float8[]) < 1',
                  'a.id + b.id < 0 AND l2_distance(ARRAY[a.v, ''{1,2,3}''], b.v) < 1',
                  'a.id + b.id < 0 AND slices_within(int4send(a.id), int4send(b.id), 0, 1, 1)',
                  'slices_within(int4send(a.id), int4send(b.id), 0, 1, 1)']) AS condition;

-- A self-join compares each pair once, and equalities leave only the pairs within each group. A semi join stops soon if
-- all rows match.
CREATE TABLE many AS SELECT i AS id, i % 4 AS tag, hashint8(i) * 4000000007 AS v FROM generate_series(1, 2000) AS i;
ANALYZE many;
SELECT result, same, of_node(plan, 'Minima Join', 'Pairs Searched') AS pairs
FROM unnest(ARRAY['SELECT a.id, b.tag FROM many AS a JOIN many AS b ON a.id < b.id AND hamming_distance(a.v, b.v) <= 14',
                  'SELECT a.id, b.id FROM many AS a JOIN many AS b ON a.tag = b.tag AND hamming_distance(a.v, b.v) <= 14',
                  'SELECT id FROM many AS a WHERE EXISTS (SELECT FROM many AS b WHERE hamming_distance(a.v, b.v) <= 60)']) AS query, joined(query);
-- Here nearly all rows match, but none of the first inner ones, so a search meets a flood of matches and is given up.
SELECT same, result, of_node(plan, 'Minima Join', 'Searches')::int > 2
FROM joined('SELECT id FROM many AS a WHERE NOT EXISTS (SELECT FROM many AS b WHERE a.id % 100 * (b.id - 20) > 0 AND hamming_distance(a.v, b.v) <= 60)');

-- The policy runs first, so a hidden bad value raises no error, and the join is still one search.
CREATE ROLE regress_minima_joiner;
ALTER TABLE mixed ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON mixed USING (tag < 2);
GRANT SELECT ON mixed TO regress_minima_joiner;
SET ROLE regress_minima_joiner;
SELECT result, same, of_node(plan, 'Minima Join', 'Searches') FROM joined('SELECT * FROM mixed AS a JOIN mixed AS b ON a.id < b.id AND l2_distance(a.v, b.v) < 2');
RESET ROLE;
BEGIN;
REVOKE EXECUTE ON FUNCTION l2_distance(float8[], float8[]) FROM PUBLIC;
SET ROLE regress_minima_joiner;
SELECT try('SELECT FROM mixed AS a JOIN mixed AS b ON l2_distance(a.v, b.v) < 2');
ROLLBACK;

-- A generic plan, a cursor that scrolls, and changes.
SET plan_cache_mode = force_generic_plan;
PREPARE near (float8) AS SELECT count(*) FROM hashes AS a JOIN hashes AS b ON a.tag = b.tag AND a.id < b.id AND hamming_distance(a.v, b.v) < $1;
EXPLAIN (COSTS off) EXECUTE near(3);
EXECUTE near(3);
EXECUTE near(NULL);
SELECT count(*) FROM hashes AS a JOIN hashes AS b ON a.tag = b.tag AND a.id < b.id AND bit_count((a.v # b.v)::bit(32)) < 3;
BEGIN;
DECLARE pairs SCROLL CURSOR FOR SELECT a.id = b.id FROM many AS a JOIN many AS b ON hamming_distance(a.v, b.v) < 1;
MOVE FORWARD 1500 IN pairs;
FETCH BACKWARD 1 FROM pairs;
MOVE FORWARD ALL IN pairs;
\echo :ROW_COUNT
UPDATE hashes AS a SET tag = -1 FROM hashes AS b WHERE b.id = 7 AND hamming_distance(a.v, b.v) <= 2;
SELECT array_agg(id ORDER BY id) FROM hashes WHERE tag = -1;
ROLLBACK;

DROP VIEW fenced;
DROP TABLE doubles, few_doubles, long, hashes, tracks, parted, frames, mixed, many;
DROP ROLE regress_minima_joiner;
DROP FUNCTION noise, failing_joins, checked, of_node, joined, try;
