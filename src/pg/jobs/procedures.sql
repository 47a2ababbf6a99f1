-- once: 0.1.0
CREATE TYPE minima._held_search AS (query text, against text, parts int);

-- once: 0.2.0
ALTER TYPE minima._held_search ADD ATTRIBUTE key_type regtype;

--- reads the rows of a batch job or of a node's search; gives their digests and a number of parts
FUNCTION minima._hold(routine text, arguments jsonb) RETURNS minima._held_search VOLATILE STRICT COST 10000000;

--- a part of the held search, with NULL in the columns that it lacks
FUNCTION minima._held_rows(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8, offset_a int, offset_b int) VOLATILE;

--- frees a batch job's rows
FUNCTION minima._release_search() RETURNS void VOLATILE;

--- whether a procedure is barred from committing
FUNCTION minima._in_transaction_block() RETURNS boolean VOLATILE;

--- keeps a batch job's record from being dropped, unless it is being
FUNCTION minima._try_lock_record(target regclass) RETURNS boolean VOLATILE STRICT;

-- Floats as text that no setting changes.
--- a float8 with all its digits
FUNCTION minima._exact_text(float8) RETURNS text LANGUAGE sql IMMUTABLE SET extra_float_digits = 1
    RETURN $1::text;

-- The name of a job's table, quoted for SQL.
--- checks and quotes the target of a batch job
FUNCTION minima._job_table(target text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT string_agg(quote_ident(word), '.' ORDER BY place)
            FROM unnest(parse_ident(target)) WITH ORDINALITY AS words (word, place));
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE invalid_parameter_value USING MESSAGE = format('target must be the name of a table, not %L', target),
        HINT = 'Write it as in SQL: pairs, results.pairs or "My Pairs".';
END $$;

-- Here `rows` is the query of one part's rows, with $1 for the part and $2 for the number of parts.

-- Makes the table, unless another connection has done so while this one read the rows.
--- makes the table and the record of a batch job
FUNCTION minima._begin_job(name text, rows text, job minima._job_record) RETURNS regclass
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

--- the record of a running batch job, which then stays until the commit
FUNCTION minima._open_job(name text, target regclass) RETURNS minima._job_record LANGUAGE plpgsql AS $$
DECLARE
    job minima._job_record;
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
    RETURN job;
END $$;

-- Stores a part unless it is done. The caller holds the part's lock. The lock on part -1 guards the record.
--- stores a part of a batch job, and records that
FUNCTION minima._store_part(name text, target regclass, rows text, part int) RETURNS void
    LANGUAGE plpgsql AS $$
DECLARE
    job minima._job_record := minima._open_job(name, target);
    stored bigint;
BEGIN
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

-- `routine` is the procedure that was called, and `columns` are those of _held_rows that it stores. The record always has
-- `k`, which tells pairs from neighbours.
--- runs a batch job
PROCEDURE minima._store(routine text, columns text, arguments jsonb, defaults jsonb) LANGUAGE plpgsql AS $$
DECLARE
    most_parts CONSTANT int := 100000;
    name text := minima._job_table(arguments ->> 'target');
    parts int := arguments ->> 'parts';
    server text := arguments ->> 'server';
    links text[];
    lacking text := (SELECT string_agg(key, ' and ') FROM jsonb_each(arguments)
                     WHERE value = 'null' AND value IS DISTINCT FROM defaults -> key);
    rows text;
    relation regclass;
    held minima._held_search;
    job minima._job_record;
    wanted minima._job_record;
    was_finished boolean;
    waits boolean;
BEGIN
    IF lacking IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must not be NULL', lacking);
    ELSIF parts < 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('parts must be at least 1, not %s', parts);
    ELSIF parts > most_parts THEN
        RAISE program_limit_exceeded USING MESSAGE = format('%s parts are past the limit of %s', parts, most_parts);
    ELSIF minima._in_transaction_block() THEN
        RAISE invalid_transaction_termination USING
            MESSAGE = 'a batch job commits each part, so it cannot run inside a transaction block',
            HINT = 'Send the CALL on its own, with autocommit on, and outside any block that has EXCEPTION.';
    ELSIF server IS NOT NULL AND to_regproc('minima._proxy_store') IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'a batch job on a server needs the extension pg_minima_proxy',
            HINT = 'As a superuser, create or update it.';
    END IF;
    -- Each statement has to see what other connections have committed.
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

    wanted.format := 1;
    wanted.parts := parts;
    wanted.arguments := (arguments - '{target,query,against,parts,server}'::text[]) || jsonb_build_object(
        'queries', encode(sha256(convert_to(format('%L %L', arguments ->> 'query', arguments ->> 'against'), 'UTF8')), 'hex'),
        'k', arguments -> 'k', 'max_distance', coalesce(arguments ->> 'max_distance', 'Infinity'));
    IF starts_with(routine, 'store_vector') AND arguments ->> 'metric' <> 'hamming' THEN
        wanted.arguments := wanted.arguments || '{"unrounded": true}';
    END IF;
    relation := to_regclass(name);
    IF relation IS NOT NULL THEN
        job := minima._same_job(relation, wanted, defaults);
        PERFORM minima._check_job_rows(relation, minima._job_of(relation));
        was_finished := job.finished IS NOT NULL;
    END IF;

    IF server IS NULL THEN
        held := minima._hold(routine, arguments);
    ELSE
        links := minima._proxy_open(server);
        held := minima._proxy_hold(server, links, routine, arguments);
    END IF;
    rows := format('SELECT %s FROM (SELECT (r).* FROM (SELECT minima._held_rows(NULL::%s, $1, $2) AS r) AS s) AS part',
                   columns, held.key_type);
    wanted.input := jsonb_build_object('query', held.query, 'against', held.against);
    IF relation IS NULL THEN
        job := ROW(wanted.format, wanted.arguments, wanted.input, coalesce(parts, held.parts), '{}', 0, now(), NULL);
        relation := minima._begin_job(name, rows, job);
    END IF;
    job := minima._same_job(relation, wanted, defaults);
    IF was_finished THEN RAISE NOTICE 'the batch job of % is finished; drop the table to run it again', name; END IF;
    COMMIT AND CHAIN;
    IF server IS NOT NULL THEN
        CALL minima._proxy_store(links, name, relation, columns, held.key_type);
        COMMIT;
        RETURN;
    END IF;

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

DEFINE @stored | @own_arguments | @columns AS
    slice_pairs      | @slice_pairs, parts int DEFAULT NULL, @slice_options     | id_a, id_b, distance, offset_a, offset_b
    slice_neighbors  | @slice_neighbors, parts int DEFAULT NULL, @slice_options | id_a, id_b, rank, distance, offset_a, offset_b
    vector_pairs     | @vector_pairs, parts int DEFAULT NULL                    | id_a, id_b, distance
    vector_neighbors | @vector_neighbors, parts int DEFAULT NULL                | id_a, id_b, rank, distance;

--- fills a table with @stored, a part at a time; call it again to resume
PROCEDURE minima.store_@stored(target text, @own_arguments, server text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE  -- in the CALL these would fill the context of every error
    arguments jsonb := @arguments;
    defaults jsonb := @defaults;
BEGIN
    CALL minima._store('store_@stored', '@columns', arguments, defaults);
END $$;
