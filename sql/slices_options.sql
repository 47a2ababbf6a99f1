-- The options, groups and components against their definitions, written out in SQL.
\i sql/include/compare.sql
\pset format unaligned
\pset tuples_only on
SET search_path = public, minima;

-- 7f 00 against ff 03 differs in 3 bits; lags are offset_b - offset_a.
SELECT * FROM slice_match('\x7f00', '\x8000ff03', 2, 2, 'hamming');
SELECT lags, m.* FROM unnest('{"[0,)", "(,0)", "[1,1]", "(1,2]", "[9,)", empty, "[-2147483648,2147483647)", NULL}'::int4range[]) AS lags,
    slice_match('\x010509', '\x050902', 1, 1, lags => lags) AS m;
-- The slices of a have activities 0 and 1.5, and that of b 1.5.
SELECT least_activity, slice_distance('\x00000000000003', '\x000000000102', 6, 1, min_activity => least_activity) * 6
FROM unnest('{0, 1.5, 1.6, Infinity}'::float8[]) AS least_activity;
-- Only lags may be NULL.
SELECT slice_distance('a', 'b', 1, 1, NULL) IS NULL, slice_match('a', 'b', 1, 1, min_activity => NULL) IS NULL,
       (SELECT count(*) FROM slice_pairs('VALUES (1, bytea ''a''), (2, ''a'')', 1, 1, metric => NULL)),
       (SELECT count(*) FROM slice_groups('VALUES (1, bytea ''a''), (2, ''a'')', 1, 1, NULL));

-- 16 vectors of 3 to 32 bytes from four values. Every third begins with silence.
CREATE TABLE v AS
SELECT id, substr(decode(repeat('00', CASE id % 3 WHEN 0 THEN 12 ELSE 0 END)
                         || translate(encode(sha256(int4send(id)), 'hex'), '0123456789abcdef', '0000000fffffffff'), 'hex'),
                  1, 3 + id * 7 % 30) AS data
FROM generate_series(1, 16) AS id;

CREATE TABLE questions (n, size, shift, metric, lags, min_activity) AS VALUES
    (1, 8, 1, 'hamming', NULL::int4range, 0.0::float8), (2, 8, 1, 'l1', '[-3,5)', 0), (3, 8, 3, 'l1', '[4,)', 0),
    (4, 10, 1, 'l1', NULL, 60), (5, 6, 6, 'hamming', '(,-1)', 1);

CREATE FUNCTION activity(slice bytea) RETURNS float8 LANGUAGE sql
RETURN (SELECT coalesce(avg(abs(get_byte(slice, i) - get_byte(slice, i - 4))::float8), 0)
        FROM generate_series(4, length(slice) - 1) AS i);
CREATE FUNCTION difference(metric text, x int, y int) RETURNS bigint LANGUAGE sql
RETURN CASE metric WHEN 'l1' THEN abs(x - y) ELSE bit_count((x # y)::bit(8)) END;

CREATE TABLE defined AS
SELECT DISTINCT ON (n, a.id, b.id) n, a.id::bigint AS id_a, b.id::bigint AS id_b,
       (SELECT sum(difference(metric, get_byte(x, i), get_byte(y, i))) FROM generate_series(0, bytes - 1) AS i)::float8
           / bytes AS distance,
       offset_a, offset_b
FROM questions, v AS a, v AS b, least(size, length(a.data), length(b.data)) AS bytes,
     generate_series(0, length(a.data) - bytes, shift) AS offset_a, substr(a.data, offset_a + 1, bytes) AS x,
     generate_series(0, length(b.data) - bytes, shift) AS offset_b, substr(b.data, offset_b + 1, bytes) AS y
WHERE a.id < b.id AND (lags IS NULL OR lags @> offset_b - offset_a)
  AND (min_activity = 0 OR least(activity(x), activity(y)) >= min_activity)
ORDER BY n, a.id, b.id, distance, offset_a, offset_b;
-- The last three questions leave some of the 120 pairs without a distance.
SELECT n, count(*) BETWEEN 1 AND 119 FROM defined GROUP BY 1 ORDER BY 1;

-- Each count of differences must be 0.
SELECT differences FROM compare(
    'SELECT n, a.id, b.id, m.* FROM questions, v AS a, v AS b, slice_match(a.data, b.data, size, shift, metric, lags, min_activity) AS m
     WHERE a.id < b.id AND m IS NOT NULL',
    'TABLE defined');
SELECT differences FROM compare(
    $$SELECT n, p.* FROM questions, generate_series(0, 2) AS part,
             slice_pairs('TABLE v', size, shift, NULL, NULL, part, 3, metric, lags, min_activity) AS p$$,
    'TABLE defined');
SELECT differences FROM compare(
    $$SELECT n, p.* FROM questions, slice_neighbors('TABLE v', size, shift, 2, NULL, NULL, 0, 1, metric, lags, min_activity) AS p$$,
    'SELECT * FROM (SELECT n, id_a, id_b, rank() OVER (PARTITION BY n, id_a ORDER BY distance, id_b), distance, offset_a, offset_b
                    FROM (TABLE defined UNION ALL SELECT n, id_b, id_a, distance, offset_b, offset_a FROM defined) AS m) AS r
     WHERE rank <= 2');
SELECT differences FROM compare(
    $$SELECT n, m.* FROM questions, slice_matrix('TABLE v', size, shift, metric, lags, min_activity) AS m WHERE id < 16$$,
    'SELECT q.n, a.id, array_agg(distance::real ORDER BY b.id)
     FROM questions AS q CROSS JOIN v AS a JOIN v AS b ON a.id < b.id LEFT JOIN defined AS d ON (d.n, id_a, id_b) = (q.n, a.id, b.id)
     GROUP BY 1, 2');

-- Groups, of the pairs that are at least as close as a question's fifth closest.
CREATE VIEW whole AS
SELECT n, id_a, id_b, distance FROM defined JOIN questions USING (n), v AS a, v AS b
WHERE (a.id, b.id) = (id_a, id_b) AND least(length(a.data), length(b.data)) >= size;
CREATE TABLE thresholds AS SELECT n, (array_agg(distance ORDER BY distance))[5] AS threshold FROM whole GROUP BY 1;
CREATE TABLE links AS SELECT n, id_a, id_b FROM whole JOIN thresholds USING (n) WHERE distance <= threshold;
CREATE TABLE grouped AS
WITH RECURSIVE both_ways AS (TABLE links UNION SELECT n, id_b, id_a FROM links),
    reach AS (TABLE both_ways UNION SELECT r.n, r.id_a, w.id_b FROM reach AS r JOIN both_ways AS w ON (w.n, w.id_a) = (r.n, r.id_b))
SELECT n, id_a, min(id_b) FROM reach GROUP BY 1, 2;
SELECT "rows" >= 20, differences FROM compare(
    $$SELECT n, g.* FROM questions JOIN thresholds USING (n),
             slice_groups('TABLE v', size, shift, threshold, metric, lags, min_activity) AS g$$,
    'TABLE grouped');
SELECT operation, current_setting('minima.device') IN ('auto', device) AS as_asked FROM last_run();
SELECT differences FROM compare(
    $$SELECT n, g.* FROM questions, components('SELECT id_b, id_a FROM links WHERE n = ' || n || ' ORDER BY 1 DESC') AS g$$,
    'TABLE grouped');
SELECT operation, device FROM last_run();

-- Ids of any sign and width; an id that is paired only with itself is a group of one.
SELECT * FROM components('VALUES (7::smallint, 9000000000), (3, 3), (8, -9000000000), (8, 9000000000), (7, 8)') ORDER BY 1;
SELECT count(*) FROM components('SELECT 1, 2 WHERE false');
-- One long chain, whose smallest id comes last.
SELECT count(*), max(group_id) FROM components('SELECT i, i - 1 FROM generate_series(300000, 1, -1) AS i');

-- The loop whose b starts one byte after a's offset, and the recipe for it in the manual.
SELECT "rows" > 200, differences FROM compare(
    $$SELECT size, shift, id_a, id_b, distance, offset_a, offset_b + 1
      FROM (VALUES (8, 8), (8, 4), (12, 1)) AS s (size, shift),
           slice_pairs('TABLE v', size, shift, against => 'SELECT id, substr(data, 2) FROM v', lags => '[0,)'), v AS a, v AS b
      WHERE (a.id, b.id) = (id_a, id_b) AND id_a < id_b AND length(b.data) > least(size, length(a.data))$$,
    'SELECT DISTINCT ON (size, shift, a.id, b.id) size, shift, a.id, b.id,
            (SELECT sum(abs(get_byte(a.data, offset_a + i) - get_byte(b.data, offset_b + i)))
             FROM generate_series(0, bytes - 1) AS i)::float8 / bytes AS distance, offset_a, offset_b
     FROM (VALUES (8, 8), (8, 4), (12, 1)) AS s (size, shift), v AS a, v AS b,
          least(size, length(a.data), length(b.data)) AS bytes,
          generate_series(0, length(a.data) - bytes, shift) AS offset_a,
          generate_series(offset_a + 1, length(b.data) - bytes, shift) AS offset_b
     WHERE a.id < b.id ORDER BY size, shift, a.id, b.id, distance, offset_a, offset_b');

DROP VIEW whole;
DROP TABLE v, questions, defined, thresholds, links, grouped;
DROP FUNCTION compare, activity, difference(text, int, int);
