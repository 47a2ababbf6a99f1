-- Lists the files in the table tracks that share sound. The settings are those of minima.shares_audio.
\pset footer off
CREATE SCHEMA demo;

-- Chromaprint makes an item of 4 bytes for every 4096 / 3 samples at 11,025 Hz.
CREATE FUNCTION demo.clock(bytes bigint) RETURNS text LANGUAGE sql
RETURN (SELECT format('%s:%s', seconds / 60, to_char(seconds % 60, 'FM00')) FROM CAST(bytes / 32.3 AS int) AS seconds);

CREATE TABLE demo.files AS
SELECT id, ltrim(substr(name, length(rtrim(:'folder', '/')) + 1), '/') AS name, length(data) AS bytes FROM tracks;

-- Beyond some hundreds of files, a full search would take longer than fingerprinting them did.
SELECT count(*) > 500 AS seeded FROM tracks \gset

-- People delete duplicates, so only files that match from start to end get that name.
CREATE TABLE demo.copies (id bigint, group_id bigint, name text);
\if :seeded
\echo 'With this many files the search is seeded: it finds copies, and may miss a loose match.'
\copy demo.copies FROM PROGRAM 'minima groups tracks --seeded' (FORMAT csv, HEADER)
\else
\copy demo.copies FROM PROGRAM 'minima groups tracks' (FORMAT csv, HEADER)
\endif

CREATE TABLE demo.stretches AS
SELECT * FROM minima.slice_overlaps('SELECT id, data FROM tracks WHERE length(data) >= 236', size => 236, shift => 4,
                                    max_distance => 1, metric => 'hamming', min_activity => 17, seeded => :'seeded');
SELECT device, round(total_ms) AS ms FROM minima.last_run() \gset

CREATE FUNCTION demo.bytes_in(covered int4multirange) RETURNS bigint LANGUAGE sql
RETURN (SELECT sum(upper(r) - lower(r)) FROM unnest(covered) AS r);

-- Each pair's longest stretch, and the share of each file that all its stretches cover.
CREATE TABLE demo.pairs AS
SELECT DISTINCT ON (id_a, id_b) stretches.*, a.name AS file_a, b.name AS file_b,
       demo.bytes_in(range_agg(int4range(offset_a, offset_a + length)) OVER pair)::float8 / a.bytes AS share_a,
       demo.bytes_in(range_agg(int4range(offset_b, offset_b + length)) OVER pair)::float8 / b.bytes AS share_b
FROM demo.stretches JOIN demo.files AS a ON a.id = id_a JOIN demo.files AS b ON b.id = id_b
WINDOW pair AS (PARTITION BY id_a, id_b) ORDER BY id_a, id_b, length DESC, distance, offset_a, offset_b;

SELECT EXISTS (TABLE demo.pairs) AS found \gset
\if :found
\pset title 'Files that share sound, with the longest passage of each pair'
SELECT CASE WHEN a.group_id = b.group_id THEN 'duplicate'
            WHEN least(share_a, share_b) >= 0.9 THEN 'mostly alike' WHEN share_a >= 0.9 THEN 'a is part of b'
            WHEN share_b >= 0.9 THEN 'b is part of a' ELSE 'passage' END AS relation,
       file_a, demo.clock(offset_a) AS from_a, file_b, demo.clock(offset_b) AS from_b, demo.clock(length) AS length
FROM demo.pairs LEFT JOIN demo.copies AS a ON a.id = id_a LEFT JOIN demo.copies AS b ON b.id = id_b
ORDER BY least(share_a, share_b) DESC, id_a, id_b;
\else
\echo 'No two files share sound.'
\endif

SELECT count(*) FILTER (WHERE bytes >= 236) AS compared, bool_or(bytes < 236) AS some_are_short FROM demo.files \gset
\if :some_are_short
\pset title 'Not compared'
SELECT name AS "shorter than 10 seconds" FROM demo.files WHERE bytes < 236 ORDER BY id;
\endif
\echo 'Comparing' :compared 'files took' :ms 'ms on the' :device'.'
