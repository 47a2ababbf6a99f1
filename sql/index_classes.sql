-- The classes for arrays, integers and bit strings; and radii, orders and paging for all classes. No shape may fail.
\i sql/include/try.sql
\i sql/include/shapes.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;
SET jit = off;

-- With NULLs, vectors of zeros, ties, and rows that float32 cannot tell apart.
CREATE TABLE doubles AS SELECT i AS id,
    CASE WHEN i % 97 = 1 THEN '{0,0,0}' WHEN i % 97 <> 2 THEN ARRAY[i % 7 - 3, i % 5 + (i % 3) * 1e-12, round(sin(i)::numeric, 1)] END::float8[] AS v
FROM generate_series(1, 1500) AS i;
CREATE TABLE reals AS SELECT id, v::real[] FROM doubles;
CREATE TABLE packed AS SELECT id, pack(v) AS v FROM doubles;
INSERT INTO doubles VALUES (0, '{1e90,1,1}'), (-1, '{1e-90,1e-95,0}');
CREATE INDEX ON doubles USING minima (v);
CREATE INDEX ON reals USING minima (v);
CREATE INDEX ON packed USING minima (v float_ops);
SELECT failing_shapes(source, format('%s(v, %s)', function, value))
FROM unnest('{cosine_distance, l2_distance, l1_distance, negative_inner_product}'::text[]) AS function,
    (VALUES ('doubles', $$'{1,2,0.1}'$$), ('reals', $$'{1,2,0.1}'$$), ('reals', $$'{1,2,0.1}'::float8[]$$), ('packed', $$pack('{1,2,0.1}')$$))
    AS cases (source, value);
SELECT failing_shapes('reals', distance) FROM unnest(ARRAY[$$cosine_distance('{0,0,0}', v)$$, 'l2_distance(v, (SELECT NULL::real[]))',
    'l1_distance((SELECT v FROM reals WHERE id = 5), v)', $$v <=> '{3,1,0}'$$]) AS distance;

-- These cosines differ by less than 1 minus them can.
INSERT INTO doubles SELECT 2000 + i, ARRAY[hashint4(i) * 1e-28, 1, 0] FROM generate_series(1, 50) AS i;
SELECT r.* FROM unnest(ARRAY['ORDER BY @ DESC, id', 'ORDER BY @ DESC NULLS LAST, id LIMIT 900', 'WHERE @ > 0 ORDER BY id', 'WHERE @ >= 0.5 ORDER BY 1 - @, id',
                             'WHERE (@, -id) < (1e-20, 0) ORDER BY @ DESC, id LIMIT 9']) AS shape,
    unnest(ARRAY['cosine_similarity', 'inner_product']) AS function,
    both_ways('SELECT id FROM doubles ' || replace(shape, '@', function || $$(v, '{1,0,0}')$$)) AS r
WHERE NOT (uses_index AND same AND "rows" > 0);

-- The value and the radius may be outer columns, and two values that look alike may differ.
SELECT * FROM both_ways('SELECT a.id, b.id FROM reals AS a JOIN reals AS b ON l2_distance(a.v, b.v) < a.id / 50.0 WHERE a.id < 9 ORDER BY 1, 2');
SELECT * FROM both_ways('SELECT a.id, b.id FROM reals AS a LEFT JOIN reals AS b ON cosine_similarity(b.v, a.v) > 0.999 WHERE a.id < 9 ORDER BY 1, 2');
SELECT * FROM both_ways('SELECT a.id, n.id FROM reals AS a, LATERAL (SELECT id FROM reals WHERE l2_distance(v, a.v) < 1 ORDER BY l2_distance(v, a.v), id LIMIT 3) AS n WHERE a.id < 9 ORDER BY 1, 2');
SELECT * FROM both_ways($$SELECT id FROM reals WHERE l2_distance(v, (SELECT '{3,4,0}'::real[])) < 1 ORDER BY l2_distance(v, (SELECT '{-3,0,0}'::real[])), id LIMIT 5$$);

-- A radius that is also a column of the result, and one beside a condition that has an index.
SELECT * FROM both_ways($$SELECT id, r FROM (SELECT id, v, pg_backend_pid() * 0 + 0.5::float8 AS r FROM reals UNION ALL SELECT id, v, 2::float8 FROM reals) AS s
                          WHERE l2_distance(v, '{1,2,0}') < r ORDER BY 1, 2$$);
SELECT * FROM both_ways($$SELECT s.* FROM reals AS q, LATERAL (SELECT id, q.id / 9.0::float8 AS r, q.v, l2_distance(v, q.v) AS d FROM reals
                          UNION ALL SELECT id, 0.1::float8, q.v, l2_distance(v, q.v) FROM reals) AS s WHERE d < r AND q.id < 9 ORDER BY 1, 2, 3$$);
CREATE INDEX ON reals ((id % 20));
ANALYZE reals;
SELECT * FROM both_ways('SELECT a.id, b.id FROM reals AS a JOIN reals AS b ON b.id % 20 = a.id AND l2_distance(a.v, b.v) < 2 WHERE a.id < 9 ORDER BY 1, 2');

CREATE TABLE hashes AS SELECT i AS id, CASE WHEN i % 97 <> 2 THEN hashint4(i / 3) & ~(1 << i % 32) END AS v FROM generate_series(1, 1500) AS i;
CREATE TABLE wide_hashes AS SELECT id, v::bigint * 2000000011 AS v FROM hashes;
CREATE TABLE strings AS SELECT id, v::bit(21) FROM hashes;
CREATE TABLE prints AS SELECT id, sha256(int4send(v % 40)) AS v FROM hashes WHERE id < 300;
CREATE INDEX ON hashes USING minima (v);
CREATE INDEX ON wide_hashes USING minima (v);
CREATE INDEX ON strings USING minima (v);
CREATE INDEX ON prints USING minima (v);
SELECT failing_shapes(source, distance) FROM (VALUES
    ('hashes', 'hamming_distance(v, -77)'), ('hashes', 'hamming_distance(4000000000, v)'), ('wide_hashes', 'hamming_distance(v, 5000000000000)'),
    ('strings', 'hamming_distance(v, 1234567::bit(21))'), ('prints', $$hamming_distance(v, sha256('a'))$$),
    ('prints', 'slice_distance(v, sha256(int4send(3)), 8, 4)'), ('prints', 'slice_distance(v, sha256(int4send(3)), 8, 4, seeded => true)')
) AS cases (source, distance);

-- The scan ends at the radius, and EXPLAIN shows it as it was written.
SET enable_seqscan = off;
EXPLAIN (COSTS off) SELECT id FROM reals WHERE cosine_distance(v, '{1,2,9}') < 0.001 ORDER BY cosine_distance(v, '{1,2,9}') LIMIT 10;
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('reals_v_idx'::regclass) AS before \gset
SELECT id FROM reals WHERE cosine_distance(v, '{1,2,9}') < 0.001 ORDER BY cosine_distance(v, '{1,2,9}') LIMIT 10;
SELECT count(*) FROM (SELECT FROM reals WHERE (l2_distance(v, '{1.1,2.2,9}'), id) > (9.7, 0) ORDER BY l2_distance(v, '{1.1,2.2,9}') LIMIT 3) AS page;
SELECT pg_stat_get_xact_tuples_returned('reals_v_idx'::regclass) - :before;
COMMIT;

-- A query's errors are those of its function, and an index refuses what it cannot take.
SELECT try('SELECT id FROM ' || query) FROM unnest(ARRAY[
    $$reals ORDER BY l2_distance(v, '{1,2}') LIMIT 1$$, $$reals WHERE l2_distance(v, '{1,2,3,4,5,6}'::float8[]) < 1$$,
    $$doubles WHERE l2_distance(v, '{1,2,NULL}') < 1$$, $$doubles WHERE l2_distance(v, '{1,2,NaN}') < 1$$, $$reals WHERE l2_distance(v, '{}') < 1$$,
    $$strings WHERE hamming_distance(v, 1::bit(22)) < 1$$, $$hashes WHERE hamming_distance(v, 5000000000) < 1$$]) AS query;
SELECT try('INSERT INTO ' || row) FROM unnest(ARRAY[$$reals VALUES (0, '{1,2}')$$, $$doubles VALUES (0, '{1,2,3,4}')$$,
    $$reals VALUES (0, '{1,NULL,3}')$$, $$reals VALUES (0, '{1,NaN,3}')$$, $$doubles VALUES (0, '{1,1e200,3}')$$, $$reals VALUES (0, '{}')$$]) AS row;
CREATE TABLE loose (any_length varbit, up_to varbit(9));
SELECT try('CREATE INDEX ON loose USING minima (any_length)');
CREATE INDEX ON loose USING minima (up_to);
SELECT try($$INSERT INTO loose VALUES (NULL, '10101')$$);
RESET enable_seqscan;

DROP TABLE doubles, reals, packed, hashes, wide_hashes, strings, prints, loose;
DROP FUNCTION both_ways, failing_shapes, try;
