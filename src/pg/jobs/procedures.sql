-- once: 0.1.0
CREATE TYPE minima._held_search AS (query text, against text, parts int);

-- once: 0.2.0
ALTER TYPE minima._held_search ADD ATTRIBUTE key_type regtype;
DROP FUNCTION IF EXISTS minima._held_pairs, minima._held_neighbors, minima._begin_job, minima._store_part;
DROP PROCEDURE IF EXISTS minima._store_slices;

CREATE OR REPLACE FUNCTION minima._hold_search(
    query text, size int, shift int, k int, max_distance float8, against text,
    metric text, lags int4range, min_activity float8, seeded boolean DEFAULT false, any_key boolean DEFAULT true
) RETURNS minima._held_search AS 'MODULE_PATHNAME', 'minima_hold_search' LANGUAGE c VOLATILE COST 10000000;
CALL minima._publish('_hold_search', 'internal: reads a batch job''s rows; gives their digests and a number of parts');

CREATE OR REPLACE FUNCTION minima._hold_vectors(
    query text, k int, max_distance float8, against text, metric text, any_key boolean DEFAULT true
) RETURNS minima._held_search AS 'MODULE_PATHNAME', 'minima_hold_vectors' LANGUAGE c VOLATILE COST 10000000;
CALL minima._publish('_hold_vectors', 'internal: _hold_search for whole vectors');

CREATE OR REPLACE FUNCTION minima._held_slice_pairs(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8, offset_a int, offset_b int)
    AS 'MODULE_PATHNAME', 'minima_held_pairs' LANGUAGE c VOLATILE;
CALL minima._publish('_held_slice_pairs', 'internal: a part of store_slice_pairs');

CREATE OR REPLACE FUNCTION minima._held_slice_neighbors(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8, offset_a int, offset_b int)
    AS 'MODULE_PATHNAME', 'minima_held_neighbors' LANGUAGE c VOLATILE;
CALL minima._publish('_held_slice_neighbors', 'internal: a part of store_slice_neighbors');

CREATE OR REPLACE FUNCTION minima._held_vector_pairs(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8)
    AS 'MODULE_PATHNAME', 'minima_held_vector_pairs' LANGUAGE c VOLATILE;
CALL minima._publish('_held_vector_pairs', 'internal: a part of store_vector_pairs');

CREATE OR REPLACE FUNCTION minima._held_vector_neighbors(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8)
    AS 'MODULE_PATHNAME', 'minima_held_vector_neighbors' LANGUAGE c VOLATILE;
CALL minima._publish('_held_vector_neighbors', 'internal: a part of store_vector_neighbors');

CREATE OR REPLACE FUNCTION minima._release_search() RETURNS void AS 'MODULE_PATHNAME', 'minima_release_search' LANGUAGE c VOLATILE;
CALL minima._publish('_release_search', 'internal: frees a batch job''s rows');

CREATE OR REPLACE FUNCTION minima._in_transaction_block() RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_in_transaction_block' LANGUAGE c VOLATILE;
CALL minima._publish('_in_transaction_block', 'internal: whether a procedure is barred from committing');

CREATE OR REPLACE FUNCTION minima._try_lock_record(target regclass) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_try_lock_record' LANGUAGE c VOLATILE STRICT;
CALL minima._publish('_try_lock_record', 'internal: keeps a batch job''s record from being dropped, unless it is being');

-- Floats as text that no setting changes.
CREATE OR REPLACE FUNCTION minima._exact_text(float8) RETURNS text LANGUAGE sql IMMUTABLE SET extra_float_digits = 1
    RETURN $1::text;
CALL minima._publish('_exact_text', 'internal: a float8 with all its digits');

-- The name of a job's table, quoted for SQL.
CREATE OR REPLACE FUNCTION minima._job_table(target text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT string_agg(quote_ident(word), '.' ORDER BY place)
            FROM unnest(parse_ident(target)) WITH ORDINALITY AS words (word, place));
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE invalid_parameter_value USING MESSAGE = format('target must be the name of a table, not %L', target),
        HINT = 'Write it as in SQL: pairs, results.pairs or "My Pairs".';
END $$;
CALL minima._publish('_job_table', 'internal: checks and quotes the target of a batch job');

-- Here `rows` is the query of one part's rows, with $1 for the part and $2 for the number of parts.

-- Makes the table, unless another connection has done so while this one read the rows.
CREATE OR REPLACE FUNCTION minima._begin_job(name text, rows text, job minima._job_record) RETURNS regclass
    LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %s AS %s WITH NO DATA', name, rows) USING 0, 1;
    EXECUTE format('CREATE POLICY minima_job ON %s AS RESTRICTIVE USING (true)', name);
    PERFORM minima._write_job(name::regclass, job);
    RETURN name::regclass;
EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN
    IF to_regclass(name) IS NULL THEN RAISE; END IF;
    RETURN name::regclass;
END $$;
CALL minima._publish('_begin_job', 'internal: makes the table and the record of a batch job');

-- Stores a part unless it is done. The caller holds the part's lock. The lock on part -1 guards the record.
CREATE OR REPLACE FUNCTION minima._store_part(name text, target regclass, rows text, part int) RETURNS void
    LANGUAGE plpgsql AS $$
DECLARE
    job minima._job_record;
    stored bigint;
BEGIN
    EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', name);
    IF name::regclass <> target THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s was replaced during its batch job', name);
    END IF;
    IF minima._try_lock_record(target) THEN job := minima._job_of(target); END IF;
    IF job.format IS NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('the record of the batch job of %s was dropped while it ran', name);
    END IF;
    IF job.done @> part THEN RETURN; END IF;

    EXECUTE format('INSERT INTO %s %s', name, rows) USING part, job.parts;
    GET DIAGNOSTICS stored = ROW_COUNT;

    PERFORM pg_advisory_xact_lock(target::oid::int, -1);
    job := minima._job_of(target);
    job.done := job.done + multirange(int4range(part, part + 1));
    job.rows := job.rows + stored;
    IF job.done @> int4range(0, job.parts) THEN
        PERFORM minima._check_job_rows(target, job);
        job.finished := clock_timestamp();
    END IF;
    PERFORM minima._write_job(target, job);
END $$;
CALL minima._publish('_store_part', 'internal: stores a part of a batch job, and records that');

-- `search` is the name of the function whose rows it stores. An argument that this function lacks is NULL.
CREATE OR REPLACE PROCEDURE minima._store(
    search text, target text, query text, max_distance float8, against text, parts int, metric text,
    k int DEFAULT NULL, size int DEFAULT NULL, shift int DEFAULT NULL, lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT NULL, seeded boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
    most_parts CONSTANT int := 100000;
    name text := minima._job_table(target);
    of_slices boolean := starts_with(search, 'slice');
    rows text;
    relation regclass;
    held minima._held_search;
    job minima._job_record;
    wanted minima._job_record;
    was_finished boolean;
    waits boolean;
BEGIN
    IF search LIKE '%neighbors' AND k IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'k must not be NULL';
    ELSIF search = 'vector_pairs' AND max_distance IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'max_distance must not be NULL';
    ELSIF of_slices AND num_nulls(target, query, size, shift, metric, min_activity) > 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'target, query, size, shift, metric and min_activity must not be NULL';
    ELSIF seeded IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'seeded must not be NULL';
    ELSIF num_nulls(target, query, metric) > 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'target, query and metric must not be NULL';
    ELSIF parts < 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('parts must be at least 1, not %s', parts);
    ELSIF parts > most_parts THEN
        RAISE program_limit_exceeded USING MESSAGE = format('%s parts are past the limit of %s', parts, most_parts);
    ELSIF minima._in_transaction_block() THEN
        RAISE invalid_transaction_termination USING
            MESSAGE = 'a batch job commits each part, so it cannot run inside a transaction block',
            HINT = 'Send the CALL on its own, with autocommit on, and outside any block that has EXCEPTION.';
    END IF;
    -- Each statement has to see what other connections have committed.
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

    wanted.format := 1;
    wanted.parts := parts;
    wanted.arguments := jsonb_build_object(
        'queries', encode(sha256(convert_to(format('%L %L', query, against), 'UTF8')), 'hex'),
        'size', size, 'shift', shift, 'k', k, 'max_distance', minima._exact_text(coalesce(max_distance, 'infinity')),
        'metric', metric, 'lags', lags, 'min_activity', minima._exact_text(min_activity));
    IF seeded THEN wanted.arguments := wanted.arguments || '{"seeded": true}'; END IF;
    IF NOT of_slices AND metric <> 'hamming' THEN wanted.arguments := wanted.arguments || '{"unrounded": true}'; END IF;
    relation := to_regclass(name);
    IF relation IS NOT NULL THEN
        job := minima._same_job(relation, wanted);
        PERFORM minima._check_job_rows(relation, minima._job_of(relation));
        was_finished := job.finished IS NOT NULL;
    END IF;

    held := CASE WHEN of_slices
        THEN minima._hold_search(query, size, shift, k, max_distance, against, metric, lags, min_activity, seeded)
        ELSE minima._hold_vectors(query, k, max_distance, against, metric) END;
    rows := format('SELECT (r).* FROM (SELECT minima.%I(NULL::%s, $1, $2) AS r) AS s', '_held_' || search, held.key_type);
    wanted.input := jsonb_build_object('query', held.query, 'against', held.against);
    IF relation IS NULL THEN
        job := ROW(wanted.format, wanted.arguments, wanted.input, coalesce(parts, held.parts), '{}', 0, now(), NULL);
        relation := minima._begin_job(name, rows, job);
    END IF;
    job := minima._same_job(relation, wanted);
    IF was_finished THEN RAISE NOTICE 'the batch job of % is finished; drop the table to run it again', name; END IF;
    COMMIT AND CHAIN;

    -- First the parts that no other connection is at. Then it waits for those, and does any that were given up.
    FOREACH waits IN ARRAY ARRAY[false, true] LOOP
        FOR part IN 0 .. job.parts - 1 LOOP
            CONTINUE WHEN job.done @> part;
            IF waits THEN PERFORM pg_advisory_xact_lock(relation::oid::int, part); END IF;
            CONTINUE WHEN NOT pg_try_advisory_xact_lock(relation::oid::int, part);
            PERFORM minima._store_part(name, relation, rows, part);
            job := minima._job_of(relation);
            COMMIT AND CHAIN;
        END LOOP;
    END LOOP;
    PERFORM minima._release_search();
    COMMIT;
END $$;
CALL minima._publish('_store', 'internal: runs a batch job');

CREATE OR REPLACE PROCEDURE minima.store_slice_pairs(
    target text, query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    parts int DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store('slice_pairs', target, query, max_distance, against, parts, metric,
                       NULL, size, shift, lags, min_activity, seeded);
END $$;
CALL minima._publish('store_slice_pairs', 'fills a table with slice_pairs, a part at a time; call it again to resume');

CREATE OR REPLACE PROCEDURE minima.store_slice_neighbors(
    target text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, parts int DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store('slice_neighbors', target, query, max_distance, against, parts, metric,
                       k, size, shift, lags, min_activity, seeded);
END $$;
CALL minima._publish('store_slice_neighbors',
    'fills a table with slice_neighbors, a part at a time; call it again to resume');

CREATE OR REPLACE PROCEDURE minima.store_vector_pairs(
    target text, query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL,
    parts int DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store('vector_pairs', target, query, max_distance, against, parts, metric);
END $$;
CALL minima._publish('store_vector_pairs', 'fills a table with vector_pairs, a part at a time; call it again to resume');

CREATE OR REPLACE PROCEDURE minima.store_vector_neighbors(
    target text, query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, parts int DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store('vector_neighbors', target, query, max_distance, against, parts, metric, k);
END $$;
CALL minima._publish('store_vector_neighbors',
    'fills a table with vector_neighbors, a part at a time; call it again to resume');

