-- The functions of two vectors in each type, and searches that must not round.
\i sql/include/try.sql
SET search_path = public, minima;
\pset null NULL

-- A 3-4-5 triangle: the cosine is 18 / 30, and the difference (3, -4).
CREATE FUNCTION measures(a text, b text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    found text;
BEGIN
    EXECUTE format('SELECT concat_ws('' '', cosine_similarity(%1$s), cosine_distance(%1$s), l2_distance(%1$s), l1_distance(%1$s),
                                   inner_product(%1$s), negative_inner_product(%1$s))', a || ', ' || b) INTO found;
    RETURN found;
END $$;
SELECT type, measures($$'{3,4}'::$$ || type, $$'{6,0}'::$$ || type)
FROM unnest(ARRAY['real[]', 'float8[]', 'int[]', 'bigint[]', 'numeric[]', 'text']) AS type;
SELECT a, b, measures(a, b)
FROM (VALUES ($$'[3,4]'$$, $$'[6,0]'$$), ($$' [ 3e0, 4.0 ] '$$, $$'{6,0}'$$), ($$'\x0000404000008040'$$, $$'[6,0]'$$),
             ($$'{3,4}'::real[]$$, $$'{6,0}'$$), ($$'{3,4}'::real[]$$, $$'{6,0}'::float8[]$$),
             ($$pack('{3,4}')$$, $$'\x0000c04000000000'$$)) AS forms (a, b);

-- Differences that float32 cannot see, and sizes that it cannot hold.
SELECT l1_distance('{1700000000}'::int[], '{1700000060}'), l1_distance('{9007199254740992}'::bigint[], '{9007199254740991}'),
       l2_distance('[16777216]', '[16777217]'), l2_distance('{1e99}'::float8[], '{-1e99}'),
       cosine_distance('[3e99,4e99]', '[3e99,4e99]'), round(cosine_similarity('[3e-99,4e-99]', '[6e-99,0]')::numeric, 12);
CREATE TABLE spots (id, xy) AS VALUES (1, '{500000, 9400000.5}'::numeric[]), (2, '{500000, 9400001.375}'), (3, '{500000, 9400001.625}');
SELECT type, metric, found.* FROM unnest(ARRAY['float8[]', 'numeric[]', 'text[]']) AS type, unnest('{l2, l1}'::text[]) AS metric,
    vector_pairs(format('SELECT id, xy::%s FROM spots', type), 0.5, metric) AS found;
SELECT * FROM vector_neighbors($$VALUES (1, '{1700000000}'::bigint[]), (2, '{1700000060}')$$, metric => 'l2');
SELECT * FROM vector_neighbors($$SELECT 0, '{500000, 9400001}'::real[]$$, 3, 'l2', against => 'TABLE spots');
SELECT * FROM vector_groups('TABLE spots', 0.5, 'l2');
CALL store_vector_pairs('near', 'TABLE spots', 0.5, 'l2');
TABLE near;

-- A job of an earlier release read every array as float32, zeros included. It goes on only where that changes nothing.
CREATE TABLE rounded AS SELECT id, xy::real[]::float8[] FROM spots;
CALL store_vector_pairs('earlier', 'SELECT id, xy::real[] FROM spots', 1, 'l2', parts => 2);
SELECT format('COMMENT ON POLICY minima_job ON earlier IS %L',
              (obj_description(oid, 'pg_policy')::jsonb #- '{arguments,unrounded}') || '{"done": "{}", "rows": 0, "finished": null}')
       AS forget FROM pg_policy WHERE polrelid = 'earlier'::regclass \gset
:forget;
TRUNCATE earlier;
\set SHOW_CONTEXT never
CALL store_vector_pairs('earlier', 'TABLE spots', 1, 'l2');
\echo :SQLSTATE
CALL store_vector_pairs('earlier', 'TABLE rounded', 1, 'l2');
TABLE earlier ORDER BY 1;

SELECT try($$SELECT l2_distance('{9007199254740993}'::bigint[], '{0}')$$);
SELECT try($$SELECT vector_pairs('SELECT 7, ARRAY[9223372036854775807]', 1, 'l2')$$);
SELECT try($$SELECT l2_distance('[1e101]', '[0]')$$);
SELECT try($$SELECT l2_distance('[1e-101]', '[0]')$$);
SELECT try($$SELECT l2_distance('[1,NaN]', '[1,2]')$$);
SELECT try($$SELECT l2_distance(ARRAY[1.5, NULL], ARRAY[1.5, 2])$$);
SELECT try($$SELECT l2_distance('[1,2]', '[1,2,3]')$$);
SELECT try($$SELECT l2_distance('abcd', 'abce')$$);
SELECT left(try($$SELECT l2_distance('[1,x]', '[1,2]')$$), 5);

-- A vector of zeros has no cosine, and every other distance.
SELECT cosine_distance(a, b), cosine_similarity(b, a), cosine_distance(a, a), l2_distance(a, b), negative_inner_product(a, b)
FROM (VALUES ('{0,-0}'::real[], '{3,4}'::real[])) AS v (a, b);
CREATE TABLE failed (id, embedding) AS VALUES (1, '{1,0}'::real[]), (2, '{0,0}'), (3, '{-1,0}'), (4, '{0,0}');
SELECT * FROM vector_neighbors('TABLE failed', 3);
SELECT * FROM vector_pairs('TABLE failed', 2);
SELECT * FROM vector_groups('TABLE failed', 2);
SELECT * FROM vector_pairs('TABLE failed', 0, 'l2');

-- One differing bit counts once in every type, also where it is an integer's sign.
SELECT hamming_distance(1, -2147483647), hamming_distance(1::bigint, -9223372036854775807), hamming_distance(B'101', B'100'),
       hamming_distance('2222222222222222', 'a222222222222222'), hamming_distance('\xABC', '0xabd'),
       hamming_distance(1, 2147483649), hamming_distance(2147483649, 1), hamming_distance(1, -2147483647::bigint);
PREPARE untyped AS SELECT hamming_distance(1, $1), hamming_distance($2, 1::bigint);
EXECUTE untyped('2147483649', '-9223372036854775807');
SELECT * FROM vector_pairs('VALUES (1, 1), (2, -2147483647)', 6, 'hamming');
SELECT * FROM vector_pairs('SELECT 1, 1', 6, 'hamming', against => 'SELECT 2, 2147483649');
SELECT * FROM vector_pairs('SELECT 2, 2147483649', 6, 'hamming', against => 'SELECT 1, 1');
SELECT * FROM vector_pairs('SELECT 1, 258', 6, 'hamming', against => $$SELECT 2, '\x00000102'::bytea$$);
SELECT try($$SELECT hamming_distance(1, 4294967296)$$);
SELECT try($$SELECT vector_pairs('SELECT 2, -2147483649', 6, 'hamming', against => 'SELECT 1, 1')$$);
SELECT try($$SELECT hamming_distance(B'1', B'10')$$);
SELECT try($$SELECT hamming_distance('ab', 'a')$$);
SELECT try($$SELECT hamming_distance('ab', 'ag')$$);
SELECT try($q$SELECT vector_pairs($$VALUES (1, B'1'::varbit), (2, B'10')$$, 0, 'hamming')$q$);
SELECT try($q$SELECT slice_pairs($$VALUES (1, B'10000000'::varbit), (2, B'1')$$, 1, 1)$q$);

-- Equal rows, whose pairs would take hours. By the inner product they need not match each other.
SET statement_timeout = '60s';
SELECT metric, count(*), count(DISTINCT group_id)
FROM (VALUES ('hamming', 'hashint8extended(i % 1000, 1)'), ('l2', 'ARRAY[i % 1000, 0]')) AS kinds (metric, data),
     vector_groups(format('SELECT i, %s FROM generate_series(1, 300000) AS i', data), 0, metric) GROUP BY 1 ORDER BY 1;
SELECT * FROM vector_groups('VALUES (1, ARRAY[1]), (2, ARRAY[1]), (3, ARRAY[1]), (4, ARRAY[-3]), (5, ARRAY[-3]), (6, ARRAY[-3])',
                            -2, 'inner_product');

DROP TABLE spots, near, rounded, earlier, failed;
DROP FUNCTION measures, try;
