-- Seeded searches and overlaps against their definitions, written out in SQL. Each count of differences must be 0.
\i sql/include/compare.sql
\i sql/include/try.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;

-- 24 vectors of 3 to 14 items, from six values so that many are seeds, and many repeat the one before.
CREATE TABLE v AS
SELECT id, items, to_bytes(items) AS data
FROM generate_series(1, 24) AS id,
     LATERAL (SELECT ARRAY(SELECT abs(hashint4(100 * id + i) % 6) FROM generate_series(1, 3 + id * 5 % 12) AS i)) AS a (items);

-- Every pair of slices of three items, at places i and j.
CREATE TABLE slices AS
SELECT a.id::bigint AS id_a, b.id::bigint AS id_b, i, j, sum(abs(a.items[i + n] - b.items[j + n]))::float8 / 12 AS distance,
       bool_or(a.items[i + n] = b.items[j + n] AND a.items[i + n] IS DISTINCT FROM a.items[i + n - 1]
                                               AND b.items[j + n] IS DISTINCT FROM b.items[j + n - 1]) AS has_seed
FROM v AS a JOIN v AS b ON a.id < b.id, generate_series(0, cardinality(a.items) - 3) AS i,
     generate_series(0, cardinality(b.items) - 3) AS j, generate_series(1, 3) AS n
GROUP BY 1, 2, 3, 4;
CREATE TABLE closest AS
SELECT DISTINCT ON (id_a, id_b) id_a, id_b, distance, 4 * i AS offset_a, 4 * j AS offset_b
FROM slices WHERE has_seed ORDER BY id_a, id_b, distance, i, j;
CREATE VIEW corpus AS SELECT id, items FROM v;

-- Seeds change some rows.
SELECT differences > 0 FROM compare($$SELECT * FROM slice_pairs('TABLE corpus', 12, 4)$$, 'TABLE closest');

SELECT "rows" > 0, differences FROM (VALUES
    ($$SELECT * FROM slice_pairs('TABLE corpus', 12, 4, seeded => true)$$, 'TABLE closest'),
    ($$SELECT p.* FROM generate_series(0, 4) AS part, slice_pairs('TABLE corpus', 12, 4, NULL, NULL, part, 5, seeded => true) AS p$$,
     'TABLE closest'),
    ($$SELECT * FROM slice_pairs('SELECT * FROM corpus WHERE id < 4', 12, 4, against => 'TABLE corpus', seeded => true) WHERE id_a < id_b$$,
     'SELECT * FROM closest WHERE id_a < 4'),
    ($$SELECT a.id, b.id, m.* FROM v AS a JOIN v AS b ON a.id < b.id, slice_match(a.data, b.data, 12, 4, seeded => true) AS m
       WHERE slice_distance(a.data, b.data, 12, 4, seeded => true) IS NOT NULL$$, 'TABLE closest'),
    ($$SELECT a.id, b.id FROM v AS a JOIN v AS b ON a.id < b.id AND slices_within(a.data, b.data, 12, 4, 0.25, seeded => true)$$,
     'SELECT id_a, id_b FROM closest WHERE distance <= 0.25'),
    ($$SELECT a.id, b.id FROM v AS a JOIN v AS b ON a.id < b.id AND NOT slices_within(a.data, b.data, 12, 4, 0.25)$$,
     'SELECT id_a, id_b FROM slices GROUP BY 1, 2 HAVING min(distance) > 0.25'),
    ($$SELECT id_a, id_b, distance FROM slice_neighbors('TABLE corpus', 12, 4, seeded => true)$$,
     'SELECT DISTINCT ON (a) a, b, distance FROM closest, LATERAL (VALUES (id_a, id_b), (id_b, id_a)) AS p (a, b) ORDER BY a, distance, b'),
    ($$SELECT * FROM slice_groups('TABLE corpus', 12, 4, 0, seeded => true)$$,
     $$SELECT * FROM components('SELECT id_a, id_b FROM closest WHERE distance = 0')$$),
    ($$SELECT id, id + n, d FROM slice_matrix('TABLE corpus', 12, 4, seeded => true), unnest(distances) WITH ORDINALITY AS u (d, n)
       WHERE d IS NOT NULL$$, 'SELECT id_a, id_b, distance::real FROM closest')
) AS q (found, expected), compare(found, expected);

-- A batch job, which is resumed only as it was begun.
CALL store_slice_pairs('stored', 'TABLE corpus', 12, 4, parts => 4, seeded => true);
SELECT differences FROM compare('TABLE stored', 'TABLE closest');
CALL store_slice_pairs('stored', 'TABLE corpus', 12, 4);
CALL store_slice_neighbors('nearest', 'TABLE corpus', 12, 4);
CALL store_slice_neighbors('nearest', 'TABLE corpus', 12, 4, seeded => true);
CALL store_slice_neighbors('nearest', 'TABLE corpus', 12, 4, seeded => NULL);

-- Stretches: the runs on each lag, taken in their order unless an earlier one covers them.
CREATE FUNCTION defined_overlaps(seeded boolean) RETURNS SETOF slice_overlap LANGUAGE plpgsql AS $$
DECLARE
    s slice_overlap;
    taken slice_overlap[] := '{}';
BEGIN
    FOR s IN
        SELECT id_a, id_b, 4 * i, 4 * j, 4 * r.items, sum(abs(a.items[i + n] - b.items[j + n]))::float8 / (4 * r.items)
        FROM (SELECT id_a, id_b, min(i) AS i, min(j) AS j, count(*)::int + 2 AS items
              FROM (SELECT *, i - row_number() OVER (PARTITION BY id_a, id_b, j - i ORDER BY i) AS run
                    FROM slices WHERE distance <= 0.25) AS within
              GROUP BY id_a, id_b, j - i, run HAVING bool_or(has_seed) OR NOT seeded) AS r
             JOIN v AS a ON a.id = id_a JOIN v AS b ON b.id = id_b, generate_series(1, r.items) AS n
        GROUP BY id_a, id_b, i, j, r.items ORDER BY 5 DESC, 6, 3, 4
    LOOP
        CONTINUE WHEN EXISTS (
            SELECT FROM unnest(taken) AS t WHERE (t.id_a, t.id_b) = (s.id_a, s.id_b)
            AND least(t.offset_a + t.length, s.offset_a + s.length) - greatest(t.offset_a, s.offset_a) > s.length / 2
            AND least(t.offset_b + t.length, s.offset_b + s.length) - greatest(t.offset_b, s.offset_b) > s.length / 2);
        taken := taken || s;
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(taken);
END $$;
SELECT "rows" > 100, differences FROM (VALUES ('false'), ('true')) AS s (seeded),
    compare(format($$SELECT * FROM slice_overlaps('TABLE corpus', 12, 4, 0.25, seeded => %s)$$, seeded),
            format('SELECT * FROM defined_overlaps(%s)', seeded));

-- A clip that occurs three times gives three rows, at 2, 9 and 14.
SELECT * FROM slice_overlaps_by(NULL::text, $$SELECT 'clip', bytea 'abcde'$$, 3, 1, 0, $$SELECT 'tape', bytea '..abcde..abcdeabcde'$$);
EXPLAIN (COSTS OFF) SELECT * FROM slice_overlaps('TABLE corpus', 12, 4, 0) LIMIT 1;

-- No distance is false, and a NULL argument gives NULL or no rows.
SELECT slices_within('', 'a', 1, 1, 255), slices_within('a', 'a', 1, 1, 0, lags => '[1,)'), slices_within('a', NULL, 1, 1, 0) IS NULL,
       slices_within('a', 'a', 1, 1, NULL) IS NULL, slice_distance('abcd', 'abcd', 4, 4, seeded => NULL) IS NULL,
       (SELECT count(*) FROM slice_overlaps('TABLE corpus', 12, 4, NULL));

SELECT try($$SELECT slice_distance('a', 'b', 12, 12, seeded => true)$$);
SELECT try($$SELECT * FROM slice_overlaps('TABLE corpus', 10, 4, 1, seeded => true)$$);
SELECT try($$SELECT slices_within('a', 'b', 1, 1, -1)$$);

DROP VIEW corpus;
DROP TABLE v, slices, closest, stored, nearest;
DROP FUNCTION compare, try, defined_overlaps;
