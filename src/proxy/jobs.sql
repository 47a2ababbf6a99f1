-- A batch job whose parts run on nodes. minima._store calls these. Each node holds the rows for the whole call, and keeps
-- a part's result in a cursor until the caller has stored it.

-- Each node gets several parts, so that all end together.
--- _hold, on each node
FUNCTION minima._proxy_hold(server text, links text[], routine text, arguments jsonb) RETURNS minima._held_search
    LANGUAGE plpgsql AS $$
DECLARE
    held minima._held_search := minima._proxy_agreed(server, minima._proxy_ask(links, '', format(
        'SELECT (query, against, parts, (pg_identify_object(%L::regclass, key_type, 0)).identity) FROM minima._hold(%L, %L)',
        'pg_catalog.pg_type', routine, arguments)))::minima._held_search;
BEGIN
    held.parts := greatest(held.parts, 4 * cardinality(links));
    RETURN held;
END $$;

-- Returns NULL if every part is done, is one of `taken`, or is locked by another connection.
--- locks the next part of a batch job
FUNCTION minima._proxy_claim(target regclass, undone int4multirange, taken int[]) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    run int4range;
BEGIN
    FOR run IN SELECT unnest(undone) LOOP
        FOR part IN lower(run) .. upper(run) - 1 LOOP
            CONTINUE WHEN part = ANY (taken);
            IF pg_try_advisory_xact_lock(target::oid::int, part) THEN RETURN part; END IF;
        END LOOP;
    END LOOP;
    RETURN NULL;
END $$;

-- `taken` has the part that each node is at. A commit gives up their locks, so they are taken again after each. Another
-- connection may come between, and then computes the part too; only one stores it.
--- runs the parts of a batch job on nodes, and closes the links
PROCEDURE minima._proxy_store(links text[], name text, target regclass, columns text, key_type regtype)
    LANGUAGE plpgsql AS $$
DECLARE
    all_columns text := format('id_a %1$s, id_b %1$s, rank int, distance float8, offset_a int, offset_b int',
                               format_type(key_type, -1));
    parts int := (minima._open_job(name, target)).parts;
    taken int[] := array_fill(NULL::int, ARRAY[cardinality(links)]);
    undone int4multirange;
    began timestamptz;
    ready int;
BEGIN
    LOOP
        undone := multirange(int4range(0, parts)) - (minima._open_job(name, target)).done;
        COMMIT AND CHAIN;
        EXIT WHEN isempty(undone);
        PERFORM pg_try_advisory_xact_lock(target::oid::int, unnest(taken));
        FOR i IN 1 .. cardinality(links) LOOP
            CONTINUE WHEN taken[i] IS NOT NULL;
            taken[i] := minima._proxy_claim(target, undone, taken);
            EXIT WHEN taken[i] IS NULL;
            PERFORM minima._proxy_ask(links[i:i], 'CLOSE ALL', '');
            PERFORM minima._proxy_send(links[i], format(
                'DECLARE share CURSOR WITH HOLD FOR SELECT (r).* FROM (SELECT minima._held_rows(NULL::%s, %s, %s) AS r) AS s',
                (pg_identify_object('pg_catalog.pg_type'::regclass, key_type, 0)).identity, taken[i], parts));
        END LOOP;

        IF num_nonnulls(VARIADIC taken) = 0 THEN  -- other connections are at the rest, and may give it up
            PERFORM pg_advisory_xact_lock(target::oid::int, lower(undone));
            CONTINUE;
        END IF;
        began := clock_timestamp();
        LOOP
            ready := (SELECT i FROM generate_subscripts(links, 1) AS i
                      WHERE CASE WHEN taken[i] IS NOT NULL THEN NOT minima._proxy_is_busy(links[i]) END
                      ORDER BY taken[i] LIMIT 1);
            EXIT WHEN ready IS NOT NULL;
            PERFORM minima._proxy_pause(began);
        END LOOP;
        PERFORM minima._proxy_answers(links[ready:ready]);

        IF NOT pg_try_advisory_xact_lock(target::oid::int, taken[ready]) THEN
            COMMIT AND CHAIN;  -- to wait with no lock, which the other connection might be waiting for
            PERFORM pg_advisory_xact_lock(target::oid::int, taken[ready]);
        END IF;
        PERFORM minima._store_part(name, target, format(
            'SELECT %s FROM minima._proxy_share(%L, %L) AS part (%s)', columns, links[ready], all_columns, all_columns), taken[ready]);
        taken[ready] := NULL;
    END LOOP;
    PERFORM minima._proxy_disconnect(unnest(links));
END $$;
