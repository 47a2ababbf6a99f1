\pset format unaligned
\pset tuples_only on
SET search_path = public, minima;

-- Three segments, the last one short; the first of equal minima counts.
SELECT * FROM segment_min(pack('{5, 2, 2, 7, 9, -1, 4}'), 3);
SELECT unpack(broadcast_min(pack('{5, 2, 2, 7, 9, -1, 4}'), 3));
SELECT unpack(broadcast_min(pack('{5, 2, 2, 7, 9, -1, 4}'), 3, subtract => true));
SELECT operation, current_setting('minima.device') IN ('auto', device) AS as_asked FROM last_run();
SELECT * FROM segment_min('\xff0102', 2147483647, 'uint8');
SELECT * FROM segment_min(pack('{2147483647, -2147483648}', 'int32'), 1, 'int32');
SELECT count(*), broadcast_min('', 4) FROM segment_min('', 4);
SELECT count(*), broadcast_min(NULL, 4) IS NULL FROM segment_min(NULL, 4);

-- NaN is above infinity, and -0 equals 0.
SELECT * FROM segment_min(pack('{NaN, Infinity, NaN, NaN, 0, -0, -0, 0, NaN, -Infinity}', 'float64'), 2, 'float64');
SELECT unpack(broadcast_min(pack('{NaN, 3, 1, Infinity}'), 4, subtract => true));

-- Against PostgreSQL's own order, from a compressed value and over many batches of rows.
CREATE TABLE numbers AS SELECT i, (hashint4(i) & 127)::float8 AS x FROM generate_series(0, 29999) AS i;
CREATE TABLE packed AS
SELECT element, pack(array_agg(x ORDER BY i), element) AS data
FROM numbers, unnest('{uint8, int32, float32, float64}'::text[]) AS element GROUP BY 1;
SELECT width, bool_and(
    (SELECT array_agg(ARRAY[minimum, "position"] ORDER BY segment) FROM segment_min(data, width, element)) =
    (SELECT array_agg(least_one) FROM (
        SELECT DISTINCT ON (i / width) ARRAY[x, i % width] AS least_one FROM numbers ORDER BY i / width, x, i) AS s)
    AND unpack(broadcast_min(data, width, element, true), element) =
    (SELECT array_agg(excess ORDER BY i) FROM (
        SELECT i, x - min(x) OVER (PARTITION BY i / width) AS excess FROM numbers) AS s))
FROM packed, unnest('{1, 10, 80, 320, 512, 513, 20000}'::int[]) AS width GROUP BY 1 ORDER BY 1;

-- elementwise_min.
CREATE TABLE readings (day int, data bytea);
INSERT INTO readings VALUES (1, pack('{3, NaN, 0, NaN}')), (2, NULL), (3, pack('{1, 8, -0, NaN}')),
    (4, pack('{2, 9, 0, NaN}'));
SELECT unpack(elementwise_min(data, 'float32')) FROM readings;
SELECT operation, current_setting('minima.device') IN ('auto', device) AS as_asked FROM last_run();
SELECT elementwise_min(data, 'float32') IS NULL FROM readings WHERE day = 2;
SELECT elementwise_min('', 'int32');
SELECT day, unpack(elementwise_min(data, 'float32') OVER (ORDER BY day)),
       unpack(elementwise_min(data, 'float32') OVER (ORDER BY day ROWS 1 PRECEDING))
FROM readings ORDER BY 1;
SELECT device FROM last_run();
-- Several batches for the GPU.
SELECT unpack(substr(elementwise_min(pack(ARRAY[i, -i], 'int32') || repeat('x', 1000000)::bytea, 'int32'), 1, 8), 'int32')
FROM generate_series(1, 70) AS i;

-- arg_min and arg_max: ties, NULLs and NaN.
CREATE TABLE scores (name text, score float8);
INSERT INTO scores VALUES ('d', 1), ('b', 1), (NULL, 1), ('a', NULL), ('e', 'NaN'), ('c', 'NaN'), ('f', 7);
SELECT arg_min(name, score), arg_max(name, score), arg_max(name, score) FILTER (WHERE score <> 'NaN') FROM scores;
SELECT arg_min(name, score) IS NULL FROM scores WHERE score IS NULL;
SELECT arg_min(key, value) IS NULL FROM (VALUES (NULL, 1), ('a', 2)) AS t (key, value);
SELECT name, arg_min(name, score) OVER (ORDER BY name), arg_max(name, score) OVER (ORDER BY name ROWS 1 PRECEDING)
FROM scores ORDER BY 1;
SELECT count(DISTINCT best::text) FROM (VALUES (1), (-1)) AS d (direction),
    LATERAL (SELECT arg_min(key, 0 ORDER BY n * direction) AS best FROM (VALUES (1, 1.0), (2, 1.00)) AS t (n, key)) AS s;

-- Differences that a float8 would lose, and other ordered types.
SELECT arg_min(key, big), arg_min(key, moment), arg_min(key, exact), arg_max(big, ARRAY[key]), arg_min(ROW(key, 5), ROW(0, big))
FROM (VALUES (1, 9007199254740993, timestamp '9999-01-01 00:00:00.000002', 1.00000000000000000002),
             (2, 9007199254740992, timestamp '9999-01-01 00:00:00.000001', 1.00000000000000000001))
    AS t (key, big, moment, exact);

-- Each argument has its own collation: 'a' is before 'B' only in a language's.
DO $$ BEGIN
    CREATE COLLATION words (provider = icu, locale = 'en');
EXCEPTION WHEN feature_not_supported THEN
    CREATE COLLATION words (locale = 'en_US.UTF-8');
END $$;
CREATE TABLE labels (plain text COLLATE "C", word text COLLATE words);
INSERT INTO labels VALUES ('a', 'a'), ('B', 'B');
SELECT arg_min(plain, word), arg_min(word, plain), arg_min(plain, 0), arg_min(word, 0) FROM labels;
SELECT arg_min(plain, word) OVER (), arg_max(word, plain) OVER (), arg_min(word, 0) OVER () FROM labels LIMIT 1;

-- Parallel plans, of which one worker's share may be empty.
CREATE TABLE many AS
SELECT i, i % 3 AS part, pack(ARRAY[i, -i, abs(i - 777)]) AS data, md5(i::text) COLLATE "C" AS name,
       (CASE i WHEN 5000 THEN 'a' ELSE 'B' END || i % 100) COLLATE words AS word
FROM generate_series(1, 20000) AS i;
ANALYZE many;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT elementwise_min(data, 'float32'), arg_min(name, word), arg_max(i, name) FROM many;
SELECT unpack(elementwise_min(data, 'float32')), arg_min(name, word) COLLATE "C" = md5('5000'),
       arg_max(i, name) = (SELECT i FROM many ORDER BY name DESC LIMIT 1),
       arg_min(i, word) FILTER (WHERE i < 0) IS NULL, elementwise_min(data, 'uint8') FILTER (WHERE i < 0) IS NULL
FROM many;
SELECT part, unpack(elementwise_min(data, 'float32')), arg_min(i, i % 100), arg_max(i, i % 100)
FROM many GROUP BY 1 ORDER BY 1;

DROP TABLE numbers, packed, readings, scores, labels, many;
DROP COLLATION words;
