-- Hashes, groups and batch jobs of whole vectors, each against its definition in plain SQL.
\i sql/include/compare.sql
\i sql/include/try.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;

-- These two hashes differ in their last three bits. The limit is inclusive, and need not be whole.
CREATE TABLE two (id, hash) AS VALUES (1, x'c3a5f00f12487e81'), (2, x'c3a5f00f12487e86');
SELECT max_distance, (SELECT distance FROM vector_pairs('TABLE two', max_distance, 'hamming'))
FROM unnest('{2, 2.9999999999999996, 3, 3.5, 1e300, infinity}'::float8[]) AS max_distance;
SELECT * FROM vector_neighbors('SELECT id, hash::bigint FROM two', metric => 'hamming');
SELECT count(*) FROM vector_neighbors('TABLE two LIMIT 1', metric => 'hamming');
SELECT count(*) FROM vector_pairs('TABLE two LIMIT 0', 9, 'hamming', against => 'TABLE two');

-- Forty families of hashes, in which each member has up to three bits set that the others may lack.
CREATE FUNCTION hashes(bytes int) RETURNS TABLE (id int, hash bytea) LANGUAGE sql AS $$
    SELECT i, set_bit(set_bit(set_bit(substr(repeat(md5((i % 40)::text), 10)::bytea, 1, bytes),
                                      i % (8 * bytes), 1), i * 7 % (8 * bytes), 1), i * i % (8 * bytes), 1)
    FROM generate_series(1, 300) AS i
$$;
SELECT bytes, pairs.rows > 0, pairs.differences, neighbors.*, groups.rows > 0, groups.differences
FROM unnest('{3, 8, 49, 200}'::int[]) AS bytes, format('SELECT * FROM hashes(%s)', bytes) AS query,
    format('SELECT a.id AS a, b.id AS b, bit_count((''x'' || encode(a.hash, ''hex''))::varbit # (''x'' || encode(b.hash, ''hex''))::varbit)::float8 AS bits
            FROM (%1$s) AS a, (%1$s) AS b', query) AS every,
    compare(format('SELECT * FROM vector_pairs(%L, 3, ''hamming'')', query),
            format('SELECT * FROM (%s) AS e WHERE a < b AND bits <= 3', every)) AS pairs,
    compare(format('SELECT * FROM vector_neighbors(%L, 9, ''hamming'')', query),
            format('SELECT * FROM (SELECT a, b, rank() OVER (PARTITION BY a ORDER BY bits, b), bits FROM (%s) AS e WHERE a <> b) AS r
                    WHERE rank <= 9', every)) AS neighbors,
    compare(format('SELECT * FROM vector_groups(%L, 2, ''hamming'')', query),
            format('SELECT * FROM components(%L)', format('SELECT a, b FROM (%s) AS e WHERE a < b AND bits <= 2', every))) AS groups;

-- A chain is one group though its ends are far apart, and a row without a pair is in none.
SELECT * FROM vector_groups($$VALUES (5, '{0}'::real[]), (3, '{1}'), (4, '{2}'), (6, '{4}'), (7, '{9}'), (8, '{9}')$$, 1, 'l2');
SELECT count(*), max(group_id) FROM vector_groups($$SELECT i, '{1, 2}'::real[] FROM generate_series(1, 5000) AS i$$, 0, 'l2');
SELECT count(*) FROM vector_groups('TABLE two', NULL, 'hamming');

-- Jobs give the rows of one call, in any number of parts.
CREATE TABLE cloud AS
SELECT id, pack(array_agg((hashint4(id * 100 + j) % 1000) / 7.0 ORDER BY j)) AS data
FROM generate_series(1, 300) AS id, generate_series(1, 5) AS j GROUP BY id;
CALL store_vector_pairs('near', 'TABLE cloud', 0.05, parts => 7);
CALL store_vector_pairs('aligned', 'SELECT * FROM cloud WHERE id < 4', -9000, 'inner_product', 'TABLE cloud', 20);
CALL store_vector_neighbors('nearest', 'TABLE cloud', 3, 'l2', parts => 11);
CALL store_vector_pairs('alike', 'SELECT * FROM hashes(8)', 3, 'hamming', parts => 5);
CALL store_vector_neighbors('likest', 'SELECT * FROM hashes(8)', 2, 'hamming', 4, parts => 5);
CALL store_vector_neighbors('lonely', 'TABLE cloud LIMIT 1', parts => 2);
SELECT target, "rows" > 0, differences
FROM (VALUES ('near', $$vector_pairs('TABLE cloud', 0.05)$$),
             ('aligned', $$vector_pairs('SELECT * FROM cloud WHERE id < 4', -9000, 'inner_product', 'TABLE cloud')$$),
             ('nearest', $$vector_neighbors('TABLE cloud', 3, 'l2')$$),
             ('alike', $$vector_pairs('SELECT * FROM hashes(8)', 3, 'hamming')$$),
             ('likest', $$vector_neighbors('SELECT * FROM hashes(8)', 2, 'hamming', 4)$$),
             ('lonely', $$vector_neighbors('TABLE cloud LIMIT 1')$$)) AS jobs (target, call),
    compare('TABLE ' || target, 'SELECT * FROM ' || call);
CALL store_vector_pairs('near', 'TABLE cloud', 0.05);
CALL store_vector_pairs('near', 'TABLE cloud', 0.05, 'l2');
CALL store_slice_pairs('alike', 'SELECT * FROM hashes(8)', 8, 8, 3, metric => 'hamming');
CALL store_vector_pairs('refused', 'TABLE cloud', NULL);
CALL store_vector_neighbors('refused', 'TABLE cloud', NULL);
CALL store_vector_neighbors('refused', 'TABLE cloud', metric => NULL);

SELECT try($$SELECT * FROM vector_pairs('SELECT * FROM hashes(8)', 3, 'hamming', 'SELECT * FROM hashes(9)')$$);
SELECT try($$SELECT * FROM vector_pairs('TABLE two', -1, 'hamming')$$);
SELECT try($$SELECT * FROM vector_pairs('TABLE two', 1)$$);
SELECT try($$SELECT * FROM vector_pairs('SELECT 1, ARRAY[0.5::real]', 6, 'hamming')$$);
SELECT try($$SELECT * FROM vector_groups('SELECT 1, repeat(''x'', 17000000)::bytea', 6, 'hamming')$$);

DROP TABLE two, cloud, near, aligned, nearest, alike, likest, lonely;
DROP FUNCTION hashes, compare, try;
