-- A bytea that holds something other than what a search takes it for is refused. No write and no restore is.
\i sql/include/try.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;

SELECT try($$SELECT l2_distance('[1,2,30]'::bytea, '[1,2,31]')$$);
SELECT try($$SELECT hamming_distance('\x0000000000', '{1,2}'::bytea)$$);
SELECT try($$SELECT shares_audio('{1,-2}', '{1,-2}')$$);
SELECT text, left(try(format('SELECT slice_distance(%1$L, %1$L, 4, 4)', text)), 8)
FROM unnest(ARRAY['[0.10, -9e-3]', '[1. 2. 3.]', '{ 1,2 } ', '[12]', '[1,2}', '[1,2,x]', '[1-2-3]', '[1,2] and', '[    ]']) AS text;

CREATE TABLE spelt (id int, data bytea, norm float8 GENERATED ALWAYS AS (inner_product(data, data)) STORED,
                    CHECK (slice_distance(data, data, 4, 4) = 0));
CREATE INDEX ON spelt USING minima (data float_ops);
INSERT INTO spelt VALUES (1, '[0.10,0.90,0.00]'), (2, pack('{1,2,3,4}')), (3, pack('{1,2,3,5}'));
CREATE INDEX ON spelt USING minima (data);
CREATE INDEX ON spelt (l2_distance(data, data));
SELECT try($$SELECT vector_neighbors('SELECT id, data FROM spelt')$$);
CALL store_slice_pairs('refused', 'SELECT id, data FROM spelt', 4, 4);

-- Such a row fails a query under every plan, until it is gone.
CREATE FUNCTION outcomes(query text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(left(try(format('SET LOCAL enable_seqscan = %s; SET LOCAL enable_indexscan = %s;
                                           SET LOCAL enable_bitmapscan = %s; %s', plan = 1, plan = 2, plan = 3, query)), 8), ', ')
        FROM generate_series(1, 3) AS plan);
CREATE VIEW lookups AS SELECT outcomes(query) FROM unnest(ARRAY[
    $$SELECT id FROM spelt ORDER BY l2_distance(data, pack('{1,2,3,4}')) LIMIT 1$$,
    $$SELECT id FROM spelt ORDER BY hamming_distance(data, pack('{1,2,3,4}')) LIMIT 1$$,
    $$SELECT id FROM spelt WHERE slices_within(data, pack('{1,2,3,4}'), 16, 4, 0)$$]) AS query;
TABLE lookups;
SET check_function_bodies = off;  -- as in a dump
CREATE MATERIALIZED VIEW restored AS SELECT count(*) FROM vector_neighbors('SELECT id, data FROM public.spelt');
RESET check_function_bodies;
UPDATE spelt SET data = pack(translate(encode(data, 'escape'), '[]', '{}')::real[] || 0::real) WHERE id = 1;
TABLE lookups;

-- Hex digits, and float32 that was widened, take 20 different rows to tell.
CREATE VIEW blobs AS
SELECT i AS id, md5(i::text)::bytea AS hex, pack(ARRAY[sin(i), cos(i)]::real[], 'float64') AS widened,
       pack(ARRAY[2 * (i % 3 - 1), i, 0, 1]) AS sparse
FROM generate_series(1, 20) AS i;
SELECT try($$SELECT vector_pairs('SELECT id, hex FROM blobs', 6, 'hamming')$$);
SELECT try($$SELECT vector_neighbors('SELECT id, widened FROM blobs')$$);
SELECT left(try(format('SELECT vector_neighbors(%L, against => %L)', query, against)), 40) FROM (VALUES
    ('SELECT id, hex FROM blobs', NULL),
    ($$SELECT id, '\x5c78' || hex || '\x0d0a' FROM blobs$$, NULL),
    ('SELECT id, widened FROM blobs WHERE id <= 10', 'SELECT id, widened FROM blobs WHERE id > 10'),
    ('SELECT 1, ARRAY[1, 2, 3, 4]', 'SELECT id, widened FROM blobs'),
    ('SELECT id, sparse FROM blobs', 'SELECT id, widened FROM blobs'),
    ('SELECT id, widened FROM blobs WHERE id < 20', NULL),
    ('SELECT row_number() OVER (), widened FROM blobs, generate_series(1, 9) WHERE id < 20', NULL),
    ('SELECT id, sparse FROM blobs', NULL),
    ($$SELECT id, unpack(widened, 'float64') FROM blobs$$, NULL)) AS searches (query, against);
SELECT count(*) FROM vector_pairs($$SELECT id, decode(regexp_replace(encode(hex, 'escape'), '.*x', ''), 'hex') FROM blobs$$, 128, 'hamming');

-- Hashes under the default metric.
SELECT try($$SELECT vector_pairs('SELECT id, sparse FROM blobs', 6)$$);
SELECT count(*) FROM vector_pairs('SELECT id, sparse FROM blobs', 'infinity');

DROP MATERIALIZED VIEW restored;
DROP VIEW lookups, blobs;
DROP TABLE spelt;
DROP FUNCTION outcomes, try;
