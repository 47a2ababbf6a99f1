-- Fingerprints and hashes in the types that tables hold them in.
\i sql/include/try.sql
SET search_path = public, minima;

SELECT to_bytes(ARRAY[1, -2]), to_bytes('{}'::int[]), to_bytes(x'c3a5f00f12487e81'::bigint), to_bytes(B'101000001');
SELECT pack('{3000000001, 17, 4294967295}', 'uint32'), pack('{-128, 127}', 'int8'), pack('{-2, 258}', 'int16');
-- IEEE 754's half precision: 1, -2, the greatest, the least, and a tie that goes to the even neighbour.
SELECT pack(ARRAY[1, -2, 65504, 2 ^ -24, 1 + 2 ^ -11], 'float16');
SELECT unpack('\xffffffff', 'uint32'), unpack('\xff80', 'int8'), unpack('\xff80', 'int16'), unpack('\x00c0007c', 'float16');
SELECT hamming_distance('\xc3a5f00f12487e81', '\xc3a5f00f12487e86'), hamming_distance('', ''),
       hamming_distance(decode(repeat('0f', 1301), 'hex'), decode(repeat('ff', 1301), 'hex'));

-- Two hashes that are 3 bits apart, in each type.
CREATE DOMAIN hash AS bit(64);
CREATE TABLE hashes AS SELECT * FROM (VALUES (1, x'c3a5f00f12487e81'), (2, x'c3a5f00f12487e86')) AS given (id, bits);
SELECT form, 8 * distance
FROM unnest('{bits, bits::varbit, bits::hash, bits::bigint, to_bytes(bits)}'::text[]
            || 'ARRAY[bits::bit(32)::int, (bits << 32)::bit(32)::int]'::text) AS form,
     slice_pairs(format('SELECT id, %s FROM hashes', form), 8, 8, metric => 'hamming');
CALL store_slice_pairs('stored', 'SELECT id, bits::bigint FROM hashes', 8, 8, metric => 'hamming');
TABLE stored;

-- One item of 7 is the steps 1, 1, 1 and the end: the bytes 01 000001 49 00.
SELECT chromaprint(form) FROM unnest(ARRAY['AQAAAUkA', E'FILE=FINGERPRINT=.mp3\nDURATION=1\nFINGERPRINT=7\n', '[7]', '{ 7 }',
                                           '{"fingerprint" : [ 7 ], "duration": 1}', '["7"]', '[7.0]',
                                           E'DURATION=1\rFINGERPRINT=7\r']) AS form;
SELECT split_part(try(format('SELECT chromaprint(%L)', form)), E'\n', 1)
FROM unnest(ARRAY['', 'DURATION=3', E'FINGERPRINT=1\n\nFINGERPRINT=2', '{"fingerprint": [1, 2', '1,,2', '1 2', '4294967296',
                  'AQAAAkk', 'AQAAAUkAAA', 'AQAAAQcf', 'hello', 'AQ$A']) AS form;

SELECT try($$ SELECT to_bytes(ARRAY[1, NULL]) $$);
SELECT try($$ SELECT slice_pairs('SELECT 7, ARRAY[1, NULL]', 4, 4) $$);
SELECT try($$ SELECT slice_pairs('SELECT 7, ARRAY[1::bigint]', 4, 4) $$);
SELECT try($$ SELECT pack('{-1}', 'uint32') $$);
SELECT try($$ SELECT pack('{65520}', 'float16') $$);
SELECT try($$ SELECT hamming_distance('ab'::bytea, 'a') $$);
-- The conversion that the hint for numeric gives.
SELECT to_bytes((x - (x >= 2::numeric ^ 63)::int * 2::numeric ^ 64)::bigint) FROM unnest('{1, 18446744073709551614}'::numeric[]) AS x;

-- Maps as NumPy and JSON write them.
SELECT grid(map) = grid(E'01\n00')
FROM unnest(ARRAY[E'0.000e+00 1.000e+00\n0.000e+00 0.000e+00', E'0.0,1.0\n0.0,0.0', '[[0,1],[0,0]]', E'[[0. 1.]\n [0. 0.]]',
                  E'[\n [\n  0,\n  1\n ],\n [\n  0,\n  0\n ]\n]']) AS map;
SELECT split_part(try(format('SELECT grid(%L)', map)), E'\n', 1) FROM unnest(ARRAY['0.5 1', '1.0e+01 0', '10.0', '0.01', '[[0,1],[0,0]']) AS map;
SELECT encode(graph_send(grid('000')), 'base64')::graph = grid('000') AS with_line_breaks;

-- What is likely to be a misunderstanding draws a notice.
SELECT count(*) FROM slice_pairs('TABLE hashes', 8, 8, 6, metric => 'hamming');
SELECT count(*) FROM slice_groups('TABLE hashes', 9, 9, 1);

DROP TABLE hashes, stored;
DROP DOMAIN hash;
DROP FUNCTION try;

-- Cells with several values were probably meant as costs. A mask of 0 and 255 was not.
SELECT minima.grid('{{0, 2, 1}, {0, 0, 1}}'::int[])::text = minima.grid('{{0, 255, 255}, {0, 0, 255}}'::int[])::text;
