-- 7,000 vectors of 4,000 bytes of hash output, which is as good as random and the same on every run.
INSERT INTO corpus
SELECT id, substr(string_agg(sha512(int4send(id) || int4send(n)), '' ORDER BY n), 1, 4000)
FROM generate_series(1, 7000) AS id, generate_series(1, 63) AS n
GROUP BY id;

-- Each copies one slice of a into b, with every byte off by up to `noise`.
CREATE TEMPORARY TABLE planted AS
SELECT 101 * n AS id_a, 7000 - 333 * n AS id_b, n - 1 AS noise,
       n * 2 % slices * :shift AS offset_a, n * 5 % slices * :shift AS offset_b, bytes
FROM generate_series(1, 8) AS n, least(:size, 4000) AS bytes, CAST((4000 - bytes) / :shift + 1 AS int) AS slices;

UPDATE corpus AS b
SET data = overlay(b.data PLACING (
    SELECT string_agg(set_byte('\x00', 0, least(255, get_byte(a.data, offset_a + i) + i % (noise + 1))), '' ORDER BY i)
    FROM generate_series(0, bytes - 1) AS i
) FROM offset_b + 1)
FROM planted, corpus AS a
WHERE a.id = id_a AND b.id = id_b;

\pset footer off
\pset title 'Planted near-duplicates'
SELECT id_a, id_b, offset_a, offset_b FROM planted ORDER BY id_a;
