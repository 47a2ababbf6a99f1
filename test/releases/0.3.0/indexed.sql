-- A table with an index of each class. They hold every kind of record, and have been moved by VACUUM. A dump has no index
-- pages, so scripts/freeze-release keeps their files. Run again, this gives the same rows the same TIDs, and those files fit.
CREATE TABLE indexed WITH (autovacuum_enabled = false) AS
SELECT i AS id, (SELECT string_agg(sha256(int4send(10 * i + j)), '' ORDER BY j) FROM generate_series(1, 9) AS j WHERE i % 20 <> 0) AS data,
       CASE WHEN i % 20 <> 0 THEN minima.pack(ARRAY[i, i * i % 101, 7] || array_fill(i % 5, ARRAY[40])) END AS embedding
FROM generate_series(1, 140) AS i;
CREATE INDEX bytes ON indexed USING minima (data);
CREATE INDEX floats ON indexed USING minima (embedding minima.float_ops);
CREATE INDEX reals ON indexed USING minima ((minima.unpack(embedding)::real[]));
CREATE INDEX doubles ON indexed USING minima (minima.unpack(embedding));
CREATE INDEX ints ON indexed USING minima ((id * id));
CREATE INDEX bigints ON indexed USING minima ((id * 9876543210));
CREATE INDEX bits ON indexed USING minima ((id::bit(12)));
CREATE INDEX roads ON indexed USING minima (minima.edge(id, id % 7, id % 11, id, 2 * id));
DELETE FROM indexed WHERE id % 5 > 1;
VACUUM (INDEX_CLEANUP ON) indexed;
DELETE FROM indexed WHERE id % 7 = 1;
VACUUM (INDEX_CLEANUP ON) indexed;

-- One for each index. With ' OFFSET 0' for %s, no index serves it.
CREATE TABLE lookups (query) AS
SELECT format('SELECT id FROM (TABLE indexed %%s) AS t ORDER BY minima.%s, id LIMIT 200', distance)
FROM (VALUES ('slice_distance(data, sha256(int4send(1263)), 16, 4)'),
             ('l2_distance(embedding, minima.pack(array_fill(9, ARRAY[43])))'),
             ('l1_distance(minima.unpack(embedding)::real[], array_fill(9::real, ARRAY[43]))'),
             ('cosine_distance(minima.unpack(embedding), array_fill(9::float8, ARRAY[43]))'),
             ('hamming_distance(id * id, 77)'),
             ('hamming_distance(id * 9876543210, 77::bigint)'),
             ('hamming_distance(id::bit(12), 77::bit(12))')) AS distances (distance)
UNION ALL
SELECT $$SELECT * FROM minima.path_cost('SELECT id, id %% 7 AS source, id %% 11 AS target, id AS cost, 2 * id AS reverse_cost
                                         FROM indexed %s', ARRAY[0, 3], ARRAY[1, 2, 5, 10])$$;

-- Fails unless each lookup gives the rows of a table scan, and has had the engine load its index.
CREATE PROCEDURE check_lookups() LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    query text;
    same boolean;
BEGIN
    FOR query IN TABLE lookups LOOP
        EXECUTE format('SELECT found = ARRAY(SELECT r::text FROM (%s) AS r) AND cardinality(found) > 1 '
                       'FROM (SELECT ARRAY(SELECT r::text FROM (%s) AS r)) AS own (found)', format(query, 'OFFSET 0'), format(query, '')) INTO same;
        ASSERT same, query;
    END LOOP;
    ASSERT (SELECT count(*) FROM minima.indexes JOIN pg_index ON indexrelid = index WHERE indrelid = 'indexed'::regclass)
           = (SELECT count(*) FROM lookups), 'an index did not serve';
END $$;
