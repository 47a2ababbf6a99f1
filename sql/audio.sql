-- shares_audio, alone and through the index.
\i sql/include/try.sql
SET search_path = public, minima;

CREATE FUNCTION sound(tune int, bytes int) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN (SELECT substr(string_agg(sha512(int4send(tune) || int4send(i)), '' ORDER BY i), 1, bytes) FROM generate_series(0, bytes / 64) AS i);
CREATE FUNCTION silence(bytes int) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN decode(repeat('11', bytes), 'hex');

-- 4 x floor(8.08 x seconds - 21) bytes are just enough. A statement gets one notice.
SELECT seconds, bytes, shares_audio(sound(1, 9999), sound(1, bytes), seconds), shares_audio(sound(1, bytes - 4), sound(1, 9999), seconds)
FROM (VALUES (10, 236), (3, 12), (12.5, 320), (60, 1852)) AS sizes (seconds, bytes);
SELECT count(*) FROM generate_series(1, 100) AS i WHERE slices_within(to_bytes(i), to_bytes(7), 8, 8, 4 + i, 'hamming');

-- Silence matches nothing, and the limit is in bits a byte.
SELECT shares_audio(sound(1, 400) || silence(400), silence(400)), shares_audio(NULL, sound(1, 400)) IS NULL,
       shares_audio(sound(1, 236), set_bit(sound(1, 236), 9, 1 - get_bit(sound(1, 236), 9)), max_distance => 0),
       shares_audio(sound(1, 236), set_bit(sound(1, 236), 9, 1 - get_bit(sound(1, 236), 9)), max_distance => 1 / 236.0 + 1e-9);
SELECT try($$SELECT shares_audio('', '', 2)$$);
SELECT try($$SELECT shares_audio('', '', 'NaN')$$);

-- Track 7 holds the clip, 201 holds 8 seconds of it, and 202 is 3 seconds of it. All end in silence but the last.
CREATE TABLE tracks AS SELECT i AS id, sound(i, 1000) || silence(400) AS data FROM generate_series(1, 200) AS i;
INSERT INTO tracks VALUES (201, sound(0, 400) || substr(sound(7, 1000), 401, 172) || silence(400)),
                          (202, substr(sound(7, 1000), 401, 16)), (203, NULL), (204, '');
CREATE TABLE clips AS SELECT substr(sound(7, 1000), 401, 400) || silence(400) AS clip;
CREATE INDEX ON tracks USING minima (data);
CREATE VIEW found AS
SELECT ARRAY(SELECT id FROM clips JOIN tracks ON shares_audio(data, clip, max_distance => 0.1) ORDER BY id) AS ten,
       ARRAY(SELECT id FROM clips JOIN tracks ON shares_audio(clip, data, 7, 0.1, true) ORDER BY id) AS seven,
       ARRAY(SELECT id FROM clips JOIN tracks ON shares_audio(data, substr(clip, 1, 16)) ORDER BY id) AS too_short;
BEGIN;
SET LOCAL enable_seqscan = off;
TABLE found;
SELECT pg_stat_get_xact_numscans('tracks_data_idx'::regclass);
COMMIT;
DROP INDEX tracks_data_idx;
TABLE found;

DROP VIEW found;
DROP TABLE tracks, clips;
DROP FUNCTION sound, silence, try;
