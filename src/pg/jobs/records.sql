-- A batch job's record is JSON in the comment on a policy of its table, a policy that restricts nothing. So it commits
-- with the rows, and is dumped, renamed and dropped with the table; only the owner can change it; a table made LIKE
-- this one does not take it; and writing it waits for no vacuum. Anyone can read comments, so queries are kept as
-- digests. Format 1 has these keys:
--
--   format       1
--   arguments    All but target, parts and server, with the texts of the two queries as one SHA-256 under `queries`.
--                `k` is null for pairs. An option that is missing had its default. A job on float vectors has
--                `unrounded`, unless a release before 0.3.0 began it.
--   input        For query and against, the XXH3-128 of each row's data seeded with its id, summed as two 64-bit halves.
--                A float vector counts as float32 if that holds it exactly, and otherwise as float64. For an id that is
--                no integer the seed is the XXH3-64 of its bytes; or of its text for an enum, array, range or row, whose
--                bytes hold OIDs.
--   parts, done  the number of parts, and the finished ones as an int4multirange
--   rows, started, finished    as in minima.jobs

-- once: 0.1.0
CREATE TYPE minima._job_record AS (
    format int, arguments jsonb, input jsonb, parts int, done int4multirange, rows bigint,
    started timestamptz, finished timestamptz
);

-- Each part calls this three times, and obj_description() would be planned anew for each call.
--- the record of the batch job that fills a table, or NULL
FUNCTION minima._job_of(target regclass) RETURNS minima._job_record LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT jsonb_populate_record(NULL::minima._job_record, description::jsonb)
            FROM pg_catalog.pg_policy AS policy
                 JOIN pg_catalog.pg_description ON (objoid, classoid) = (policy.oid, policy.tableoid)
            WHERE polrelid = target AND polname = 'minima_job');
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN NULL;  -- someone else's comment
END $$;

--- replaces the record of a batch job
FUNCTION minima._write_job(target regclass, job minima._job_record) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COMMENT ON POLICY minima_job ON %s IS %L', target, to_jsonb(job));
END $$;

CREATE OR REPLACE VIEW minima.jobs AS
SELECT polrelid::regclass::text AS target, job.parts,
       (SELECT coalesce(sum(upper(run)::bigint - lower(run)), 0) FROM unnest(job.done) AS run
        WHERE run <@ int4range(0, 100000))::int AS parts_done,
       job.rows, job.started, job.finished
FROM pg_catalog.pg_policy JOIN pg_catalog.pg_class ON pg_class.oid = polrelid, minima._job_of(polrelid) AS job
WHERE polname = 'minima_job' AND pg_has_role(relowner, 'USAGE') AND job.format IS NOT NULL;
COMMENT ON VIEW minima.jobs IS 'the batch jobs whose tables this role owns';

-- once: 0.1.0
GRANT SELECT ON minima.jobs TO PUBLIC;

-- Returns the table's job, or refuses unless that is the one which `wanted` describes. Fields of it may be NULL.
-- Queries count by their rows, not their text. An option that the record lacks had its value in `defaults`.
--- checks that a call continues the batch job of its target
FUNCTION minima._same_job(target regclass, wanted minima._job_record, defaults jsonb) RETURNS minima._job_record
    LANGUAGE plpgsql STABLE AS $$
DECLARE
    job minima._job_record := minima._job_of(target);
    anew text := 'To start anew, drop the table or name another target.';
    changed text;
BEGIN
    IF job.format IS NULL THEN
        RAISE duplicate_table USING HINT = 'Name another target.',
            MESSAGE = format('%s exists, and is not the table of a batch job', target);
    ELSIF NOT pg_has_role((SELECT relowner FROM pg_catalog.pg_class WHERE oid = target), 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('the batch job of %s belongs to another role', target);
    ELSIF job.format <> wanted.format THEN
        RAISE object_not_in_prerequisite_state USING HINT = 'Upgrade pg_minima.',
            MESSAGE = format('the batch job of %s has format %s, which this release does not know', target, job.format);
    END IF;

    SELECT string_agg(format('%s was %s', key, coalesce(before.value, 'not given')), ', ' ORDER BY key)
    INTO changed
    FROM jsonb_each_text(defaults || job.arguments || jsonb_build_object('parts', job.parts)) AS before
         FULL JOIN jsonb_each_text(wanted.arguments || jsonb_build_object('parts', coalesce(wanted.parts, job.parts))) AS now
         USING (key)
    WHERE key NOT IN ('queries', 'unrounded') AND before.value IS DISTINCT FROM now.value;
    IF changed IS NOT NULL THEN
        RAISE invalid_parameter_value USING HINT = 'Repeat the first call. ' || anew,
            MESSAGE = format('the arguments have changed since the batch job of %s began: %s', target, changed);
    END IF;

    SELECT string_agg(key, ' and ' ORDER BY key DESC) INTO changed
    FROM jsonb_each(wanted.input) WHERE value IS DISTINCT FROM job.input -> key;
    IF changed IS NOT NULL AND wanted.arguments ? 'unrounded' AND NOT job.arguments ? 'unrounded' THEN
        RAISE data_exception USING HINT = anew,
            MESSAGE = format('the rows of %s have changed since the batch job of %s began, or are read differently', changed, target),
            DETAIL = 'The job began before release 0.3.0, which leaves out vectors of zeros by the cosine and rounds no array to float32.';
    ELSIF changed IS NOT NULL THEN
        RAISE data_exception USING
            MESSAGE = format('the rows of %s have changed since the batch job of %s began', changed, target),
            HINT = 'If rows were only added, leave them out of the query, as in WHERE id <= 100000. ' || anew;
    END IF;
    RETURN job;
END $$;

-- A finished table is its owner's to edit, but an empty one must not pass for the answer. Being STABLE, this sees the
-- rows in the snapshot in which its caller read the record.
--- checks that a table still holds what its batch job stored
FUNCTION minima._check_job_rows(target regclass, job minima._job_record) RETURNS void
    LANGUAGE plpgsql STABLE AS $$
DECLARE
    present bigint;
BEGIN
    EXECUTE format('SELECT count(*) FROM (SELECT FROM %s LIMIT $1) AS s', target) INTO present
    USING CASE WHEN job.finished IS NOT NULL THEN 1 END;
    IF present <> job.rows AND (job.finished IS NULL OR present = 0) THEN
        RAISE data_exception USING HINT = 'To start anew, drop the table.',
            MESSAGE = format('%s holds %s rows, but its batch job has stored %s', target, present, job.rows);
    END IF;
END $$;
