-- Batch jobs that run to their end, and their refusals. test/server/jobs_test.cpp interrupts them.
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never
CREATE ROLE regress_analyst;
CREATE ROLE regress_other;
CREATE SCHEMA work AUTHORIZATION regress_analyst;
GRANT ALL ON SCHEMA work TO regress_other;
SET ROLE regress_analyst;
SET search_path = work;

-- Vector i is the byte 10 i, so ids that differ by d are 10 d apart: 19 + 18 pairs are within 20.
CREATE TABLE steps AS SELECT i, set_byte('\x00', 0, 10 * i) FROM generate_series(1, 20) AS i;
CALL minima.store_slice_pairs('close', 'TABLE steps', 1, 1, 20, parts => 7);
SELECT distance, count(*), min(id_a), max(id_b) FROM close GROUP BY 1 ORDER BY 1;
SELECT string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum) FROM pg_attribute
WHERE attrelid = 'close'::regclass AND attnum > 0;

-- Each row's nearest is the one before it, but for the first. More parts than rows do no harm.
CALL minima.store_slice_neighbors('work."My ""near"" ones; DROP TABLE steps"', 'TABLE steps', 1, 1, parts => 50);
SELECT id_b - id_a, rank, distance, count(*) FROM "My ""near"" ones; DROP TABLE steps" GROUP BY 1, 2, 3 ORDER BY 1;

-- The options and `against` reach the search: 0x0a and 0x14 differ from 0x0b in 1 and 5 bits.
CALL minima.store_slice_pairs('Bits', 'SELECT * FROM steps WHERE i < 3', 1, 1, against => $$VALUES (0, bytea '\x0bff14')$$,
                              metric => 'hamming', lags => '[0,0]');
TABLE bits ORDER BY 1;
CALL minima.store_slice_pairs('none', 'TABLE steps', 1, 1, min_activity => 1);
CALL minima.store_slice_neighbors('empty', 'TABLE steps LIMIT 0', 1, 1, parts => 3);
SELECT target, parts, parts_done, rows, started <= finished FROM minima.jobs ORDER BY target COLLATE "C";

-- A finished job does nothing, whatever becomes of its table's rows, unless those that it read have changed. It follows
-- its table's name.
ALTER TABLE close RENAME TO near;
COMMENT ON TABLE near IS 'the owner''s own';
DELETE FROM near WHERE id_a = 1;
CALL minima.store_slice_pairs('near', 'TABLE steps', 1, 1, 20);
DELETE FROM steps WHERE i = 20;
CALL minima.store_slice_pairs('near', 'TABLE steps', 1, 1, 20);
SELECT count(*) FROM near;

-- Other arguments.
CALL minima.store_slice_pairs('near', 'TABLE steps', 2, 1, 20.000000000000004, parts => 8);
CALL minima.store_slice_pairs('near', 'TABLE steps LIMIT 5', 1, 1, 20, 'TABLE steps', lags => '[0,)');
CALL minima.store_slice_pairs('near', 'TABLE steps LIMIT 5', 1, 1, 20);
CALL minima.store_slice_neighbors('near', 'TABLE steps', 1, 1, 1, 20);

-- Tables that are not the job's, though they may look it.
CREATE TABLE twin (LIKE near INCLUDING ALL);
CALL minima.store_slice_pairs('twin', 'TABLE steps', 1, 1, 20);
CREATE POLICY minima_job ON twin USING (true);
COMMENT ON POLICY minima_job ON twin IS 'not JSON';
CALL minima.store_slice_pairs('twin', 'TABLE steps', 1, 1, 20);
CALL minima.store_slice_pairs('steps', 'TABLE steps', 1, 1, 20);
SELECT count(*) FROM minima.jobs;
COMMENT ON POLICY minima_job ON twin IS '{"format": 2}';
CALL minima.store_slice_pairs('twin', 'TABLE steps', 1, 1, 20);
DROP TABLE twin;

-- An emptied table does not pass for the answer, and a dropped one is forgotten: 18 + 17 pairs now.
TRUNCATE near;
CALL minima.store_slice_pairs('near', 'TABLE steps', 1, 1, 20);
DROP TABLE near;
SELECT count(*) FROM minima.jobs;
CALL minima.store_slice_pairs('near', 'TABLE steps', 1, 1, 20);
SELECT count(*) FROM near;

-- Nor does one that loses rows on the way. The fourth part deletes the first row.
CREATE FUNCTION spoil() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    IF (SELECT parts_done FROM minima.jobs WHERE target = 'spoilt') = 3 THEN DELETE FROM spoilt WHERE (id_a, id_b) = (1, 2); END IF;
END $$;
RESET ROLE;
CREATE EVENT TRIGGER spoil ON ddl_command_start WHEN TAG IN ('COMMENT') EXECUTE FUNCTION spoil();
CALL minima.store_slice_pairs('spoilt', 'TABLE steps', 1, 1, 20, parts => 7);
DROP FUNCTION spoil CASCADE;

-- Another role neither sees nor continues it, and reads only what it may.
SET ROLE regress_other;
SELECT count(*) FROM minima.jobs;
CALL minima.store_slice_pairs('near', 'TABLE steps', 1, 1, 20);
CALL minima.store_slice_pairs('made', 'TABLE steps', 1, 1, 20);
SET ROLE regress_analyst;

-- A bad call makes no table.
CALL minima.store_slice_pairs('made; DROP TABLE steps', 'TABLE steps', 1, 1);
\set VERBOSITY terse
CALL minima.store_slice_pairs('nowhere.made', 'TABLE steps', 1, 1);
\set VERBOSITY default
CALL minima.store_slice_pairs('made', 'DELETE FROM steps', 1, 1);
CALL minima.store_slice_pairs('made', 'TABLE steps UNION ALL TABLE steps', 1, 1);
CALL minima.store_slice_pairs('made', 'TABLE steps', 0, 1);
CALL minima.store_slice_pairs('made', 'TABLE steps', NULL, 1);
CALL minima.store_slice_pairs('made', 'TABLE steps', 1, 1, parts => 0);
CALL minima.store_slice_pairs('made', 'TABLE steps', 1, 1, parts => 100001);
CALL minima.store_slice_neighbors('made', 'TABLE steps', 1, 1, k => 0);
BEGIN;
CALL minima.store_slice_pairs('made', 'TABLE steps', 1, 1);
ROLLBACK;
SELECT to_regclass('made') IS NULL;

-- What holds a job's rows takes all of a search's arguments and no others, so none is dropped on the way.
SELECT * FROM minima._held_rows(0::bigint, 0, 1);
SELECT minima._hold('slice_groups', '{}');
\set call '"target": "made", "query": "TABLE steps", "max_distance": 1, "against": null, "parts": 1, "server": null'
SELECT minima._hold('store_vector_pairs', concat('{', :'call', '}')::jsonb);
SELECT minima._hold('store_vector_pairs', concat('{', :'call', ', "metrics": "hamming"}')::jsonb);
SELECT minima._hold('store_vector_pairs', concat('{', :'call', ', "metric": "hamming", "more": 1}')::jsonb);
BEGIN;
SELECT parts, key_type FROM minima._hold('store_vector_pairs', concat('{', :'call', ', "metric": "hamming"}')::jsonb);
SELECT * FROM minima._held_rows(''::text, 0, 1);
ROLLBACK;

-- From a user's own procedure; the query runs once.
CREATE FUNCTION noted() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'read'; RETURN true; END $$;
DO $$ BEGIN CALL minima.store_slice_pairs('made', 'SELECT * FROM steps WHERE (SELECT noted())', 1, 1, parts => 5); END $$;
SELECT count(*) = 19 * 18 / 2 FROM made;

RESET ROLE;
SET client_min_messages = warning;
DROP SCHEMA work CASCADE;
DROP ROLE regress_analyst, regress_other;
