-- A table whose indexes hold every kind of record, and have been moved by VACUUM. A dump has no index pages, so
-- scripts/freeze-release keeps their files. Run again, this gives the same rows the same TIDs, and those files fit.
CREATE TABLE indexed WITH (autovacuum_enabled = false) AS
SELECT i AS id, (SELECT string_agg(sha256(int4send(10 * i + j)), '' ORDER BY j) FROM generate_series(1, 9) AS j WHERE i % 20 <> 0) AS data,
       CASE WHEN i % 20 <> 0 THEN minima.pack(ARRAY[i, i * i % 101, 7] || array_fill(i % 5, ARRAY[40])) END AS embedding
FROM generate_series(1, 140) AS i;
CREATE INDEX bytes ON indexed USING minima (data);
CREATE INDEX floats ON indexed USING minima (embedding minima.float_ops);
DELETE FROM indexed WHERE id % 5 > 1;
VACUUM (INDEX_CLEANUP ON) indexed;
DELETE FROM indexed WHERE id % 7 = 1;
VACUUM (INDEX_CLEANUP ON) indexed;
