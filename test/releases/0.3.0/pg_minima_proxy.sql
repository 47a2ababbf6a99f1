\echo Use "CREATE EXTENSION pg_minima_proxy CASCADE" to load this file. \quit

-- A script runs as a superuser, so no other role's object may stand in for a name in it. Names resolve in pg_catalog
-- alone, and the extension's own are written with their schema, which must be the superusers'.
--
-- PostgreSQL parses a whole script before it runs any of it, under the caller's standard_conforming_strings. So no
-- string in a script has a backslash.
SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    found_fault text;
    its_remedy text;
BEGIN
    SELECT format(fault, name), format(remedy, name) INTO found_fault, its_remedy FROM (
        SELECT 1, nspowner, 'belongs to %s', 'ALTER SCHEMA minima OWNER TO CURRENT_USER'
        FROM pg_namespace WHERE nspname = 'minima'
        UNION ALL
        SELECT 2, grantee, 'lets %s create objects', 'REVOKE CREATE ON SCHEMA minima FROM %s'
        FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'minima' AND privilege_type = 'CREATE'
        UNION ALL
        SELECT 3, proowner, 'holds functions of %s', 'move them to another schema'
        FROM pg_proc WHERE pronamespace = 'minima'::regnamespace
    ) AS rights (rank, role, fault, remedy) LEFT JOIN pg_roles ON oid = role,
        coalesce(quote_ident(rolname), 'PUBLIC') AS name
    WHERE rolsuper IS NOT TRUE ORDER BY rank, name LIMIT 1;
    IF FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = format('the schema minima %s, who is not a superuser', found_fault),
            DETAIL = 'That role could have its own code run in the place of pg_minima''s.',
            HINT = format('Check what the schema holds, and then %s.', its_remedy);
    END IF;
END $$;

-- A call opens a *link* to each node, and closes it again however the call ends (src/pg/proxy/links.cpp). So no
-- connection passes from one role to another, and a node stops working once nobody waits for it.

CREATE FOREIGN DATA WRAPPER minima;
COMMENT ON FOREIGN DATA WRAPPER minima IS 'for a server whose option "nodes" lists other foreign servers';

-- The module dblink is used without its extension, which would let every role connect to any host, and which dumps of
-- earlier releases do not create.
CREATE FUNCTION minima._proxy_connect(node text)
    RETURNS text STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_connect';
COMMENT ON FUNCTION minima._proxy_connect(text) IS 'internal: dblink_connect, to a foreign server';

CREATE FUNCTION minima._proxy_send(link text, command text)
    RETURNS void STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_send';
COMMENT ON FUNCTION minima._proxy_send(text,text) IS 'internal: dblink_send_query';

CREATE FUNCTION minima._proxy_is_busy(link text)
    RETURNS boolean STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_is_busy';
COMMENT ON FUNCTION minima._proxy_is_busy(text) IS 'internal: dblink_is_busy';

CREATE FUNCTION minima._proxy_result(link text)
    RETURNS SETOF record STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_result';
COMMENT ON FUNCTION minima._proxy_result(text) IS 'internal: dblink_get_result';

CREATE FUNCTION minima._proxy_fetch(link text, cursor text, count int)
    RETURNS SETOF record STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_fetch';
COMMENT ON FUNCTION minima._proxy_fetch(text,text,integer) IS 'internal: dblink_fetch';

CREATE FUNCTION minima._proxy_disconnect(link text)
    RETURNS void STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_proxy_disconnect';
COMMENT ON FUNCTION minima._proxy_disconnect(text) IS 'internal: dblink_disconnect';

CREATE FUNCTION minima._proxy_nodes(server text)
    RETURNS text[] LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    nodes text[];
BEGIN
    IF NOT has_server_privilege(server, 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format('permission denied for foreign server %s', server);
    END IF;
    SELECT array_agg(btrim(node) ORDER BY place) INTO nodes
    FROM pg_foreign_server JOIN pg_foreign_data_wrapper AS wrapper ON wrapper.oid = srvfdw, pg_options_to_table(srvoptions),
         string_to_table(option_value, ',') WITH ORDINALITY AS listed (node, place)
    WHERE (srvname, fdwname, option_name) = (server, 'minima', 'nodes');
    IF nodes IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the server %s lists no nodes', server),
            HINT = 'Make a postgres_fdw server for each node, and name one that lists them: CREATE SERVER farm '
                   'FOREIGN DATA WRAPPER minima OPTIONS (nodes ''first, second'')';
    END IF;
    RETURN nodes;
END $$;
COMMENT ON FUNCTION minima._proxy_nodes(text) IS 'internal: the foreign servers that a server lists as its nodes';

-- Callers poll, since dblink cannot wait for several nodes, and before PostgreSQL 17 cannot be cancelled while it waits
-- for one.
CREATE FUNCTION minima._proxy_pause(since timestamptz)
    RETURNS void LANGUAGE sql VOLATILE
    RETURN pg_sleep(least(0.001 + extract(epoch FROM clock_timestamp() - since) / 100, 0.05));
COMMENT ON FUNCTION minima._proxy_pause(timestamp with time zone) IS 'internal: sleeps for a small share of the time that a wait has taken';

CREATE FUNCTION minima._proxy_answers(links text[])
    RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz := clock_timestamp();
    waiting int[] := ARRAY(SELECT generate_subscripts(links, 1));
    answers text[];
    answer text;
    i int;
BEGIN
    LOOP
        FOREACH i IN ARRAY waiting LOOP
            WHILE NOT minima._proxy_is_busy(links[i]) LOOP
                SELECT * INTO answer FROM minima._proxy_result(links[i]) AS result (value text);
                IF NOT FOUND THEN
                    waiting := array_remove(waiting, i);
                    EXIT;
                END IF;
                answers[i] := answer;
            END LOOP;
        END LOOP;
        IF cardinality(waiting) = 0 THEN RETURN answers; END IF;
        PERFORM minima._proxy_pause(began);
    END LOOP;
END $$;
COMMENT ON FUNCTION minima._proxy_answers(text[]) IS 'internal: waits for what was sent to the nodes, and gives each one''s last value';

-- The statements are `head`, in which %s stands for the node's number from 0, followed by `tail`.
CREATE FUNCTION minima._proxy_ask(links text[], head text, tail text)
    RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    PERFORM minima._proxy_send(links[i], format(head, i - 1) || tail) FROM generate_subscripts(links, 1) AS i;
    RETURN minima._proxy_answers(links);
END $$;
COMMENT ON FUNCTION minima._proxy_ask(text[],text,text) IS 'internal: runs statements on all nodes at once';

CREATE FUNCTION minima._proxy_open(server text)
    RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    links text[] := ARRAY(SELECT minima._proxy_connect(unnest(minima._proxy_nodes(server))));
BEGIN
    -- The first setting has a node notice that its link was closed.
    PERFORM minima._proxy_ask(links, 'SET client_connection_check_interval = 200; SET extra_float_digits = 1;',
                              'SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0');
    RETURN links;
END $$;
COMMENT ON FUNCTION minima._proxy_open(text) IS 'internal: opens a link to each node of a server';

-- On other rows a node would cut the parts differently, and lose or repeat pairs.
CREATE FUNCTION minima._proxy_agreed(server text, digests text[])
    RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    nodes text[] := minima._proxy_nodes(server);
BEGIN
    IF digests[1] <> ANY (digests) THEN
        RAISE data_exception USING MESSAGE = format('the nodes of %s do not have the same rows', server),
            DETAIL = format('These differ from %s: %s.', nodes[1],
                            (SELECT string_agg(node, ', ') FROM unnest(nodes, digests) AS own (node, digest) WHERE digest <> digests[1])),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;
    RETURN digests[1];
END $$;
COMMENT ON FUNCTION minima._proxy_agreed(text,text[]) IS 'internal: the digest on which all nodes agree, or an error';

-- `columns` is a column definition list.
CREATE FUNCTION minima._proxy_share(link text, columns text)
    RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    count bigint;
BEGIN
    LOOP
        RETURN QUERY EXECUTE format('SELECT * FROM minima._proxy_fetch($1, ''share'', 20000) AS fetched (%s)', columns) USING link;
        GET DIAGNOSTICS count = ROW_COUNT;
        EXIT WHEN count < 20000;
    END LOOP;
END $$;
COMMENT ON FUNCTION minima._proxy_share(text,text) IS 'internal: all rows of a node''s cursor "share"';

-- Returns all nodes' rows of `search`, as text. The nodes first compare the value of `digest`, in the snapshots that they
-- then search; if it is NULL there are no rows. Both are SQL, in which `part` is the node's number and `parts` the number
-- of nodes.
CREATE FUNCTION minima._proxy_rows(server text, digest text, search text)
    RETURNS SETOF text
    LANGUAGE plpgsql STRICT AS $$
DECLARE
    links text[] := minima._proxy_open(server);
    numbered text := format('(VALUES (%%s, %s)) AS node (part, parts), ', cardinality(links));
    link text;
BEGIN
    digest := minima._proxy_agreed(server, minima._proxy_ask(
        links, 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT digest FROM ' || numbered,
        format('LATERAL (%s) AS held (digest)', digest)));

    -- Each node keeps its rows until all have finished. Fetching them then never waits for a search.
    IF digest IS NOT NULL THEN
        PERFORM minima._proxy_ask(links, 'DECLARE share SCROLL CURSOR FOR SELECT found FROM ' || numbered,
                                  search || ' AS found; MOVE ALL IN share; MOVE ABSOLUTE 0 IN share');
        FOREACH link IN ARRAY links LOOP
            RETURN QUERY SELECT * FROM minima._proxy_share(link, 'line text') AS fetched (line text);
        END LOOP;
    END IF;
    PERFORM minima._proxy_ask(links, 'COMMIT', '');
    PERFORM minima._proxy_disconnect(unnest(links));
END $$;
COMMENT ON FUNCTION minima._proxy_rows(text,text,text) IS 'internal: the rows of a search, of which each node does a share';

-- A slice function takes its part among its arguments.
CREATE FUNCTION minima._proxy_search(search text, arguments jsonb)
    RETURNS SETOF minima.slice_neighbor LANGUAGE sql VOLATILE
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(arguments ->> 'server', format(
             'SELECT query || concat(against) FROM minima._hold(%L, %L %s)', search, arguments - 'server',
             CASE WHEN starts_with(search, 'slice') THEN '|| to_jsonb(node)' END),
             'minima._held_rows(NULL::bigint, part, parts)') AS line,
         CAST(line AS minima.slice_neighbor) AS found;
END;
COMMENT ON FUNCTION minima._proxy_search(text,jsonb) IS 'internal: the rows of a search of corpus queries, as _held_rows gives them';

CREATE FUNCTION minima.proxy_slice_pairs(
    server text, query text, size int, shift int, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_pair VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, distance, offset_a, offset_b FROM minima._proxy_search('slice_pairs', jsonb_build_object(
        'server', server::text, 'query', query::text, 'size', size::int, 'shift', shift::int,
        'max_distance', minima._exact_text(max_distance), 'against', against::text, 'metric', metric::text,
        'lags', lags::int4range, 'min_activity', minima._exact_text(min_activity), 'seeded', seeded::boolean
    ));
END;
COMMENT ON FUNCTION minima.proxy_slice_pairs(text,text,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'slice_pairs, with a part on each node of a server';

CREATE FUNCTION minima.proxy_slice_neighbors(
    server text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_neighbor VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT * FROM (
        SELECT id_a, id_b, (row_number() OVER (PARTITION BY id_a ORDER BY distance, id_b))::int AS rank,
               distance, offset_a, offset_b
        FROM minima._proxy_search('slice_neighbors', jsonb_build_object(
        'server', server::text, 'query', query::text, 'size', size::int, 'shift', shift::int, 'k', k::int,
        'max_distance', minima._exact_text(max_distance), 'against', against::text, 'metric', metric::text,
        'lags', lags::int4range, 'min_activity', minima._exact_text(min_activity), 'seeded', seeded::boolean
    ))
    ) AS merged WHERE rank <= k;
END;
COMMENT ON FUNCTION minima.proxy_slice_neighbors(text,text,integer,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'slice_neighbors, with a part on each node of a server';

CREATE FUNCTION minima.proxy_vector_pairs(
    server text, query text, max_distance float8, metric text DEFAULT 'cosine',
    against text DEFAULT NULL
)
    RETURNS SETOF minima.vector_pair VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, distance FROM minima._proxy_search('vector_pairs', jsonb_build_object(
        'server', server::text, 'query', query::text, 'max_distance', minima._exact_text(max_distance),
        'metric', metric::text, 'against', against::text
    ));
END;
COMMENT ON FUNCTION minima.proxy_vector_pairs(text,text,double precision,text,text) IS 'vector_pairs, with a part on each node of a server';

CREATE FUNCTION minima.proxy_vector_neighbors(
    server text, query text, k int DEFAULT 1, metric text DEFAULT 'cosine',
    max_distance float8 DEFAULT NULL, against text DEFAULT NULL
)
    RETURNS SETOF minima.vector_neighbor VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, rank, distance FROM minima._proxy_search('vector_neighbors', jsonb_build_object(
        'server', server::text, 'query', query::text, 'k', k::int, 'metric', metric::text,
        'max_distance', minima._exact_text(max_distance), 'against', against::text
    ));
END;
COMMENT ON FUNCTION minima.proxy_vector_neighbors(text,text,integer,text,double precision,text) IS 'vector_neighbors, with a share of the vectors on each node of a server';

CREATE FUNCTION minima._proxy_slice_pairs_9(server text, query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.slice_pair VOLATILE COST 10000000 ROWS 10000 BEGIN ATOMIC SELECT * FROM minima.proxy_slice_pairs($1, $2, $3, $4, $5, $6, $7, $8, $9); END;
COMMENT ON FUNCTION minima._proxy_slice_pairs_9(text,text,integer,integer,double precision,text,text,int4range,double precision) IS 'internal: an earlier proxy_slice_pairs';

CREATE FUNCTION minima._proxy_slice_neighbors_10(server text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL, against text DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.slice_neighbor VOLATILE COST 10000000 ROWS 10000 BEGIN ATOMIC SELECT * FROM minima.proxy_slice_neighbors($1, $2, $3, $4, $5, $6, $7, $8, $9, $10); END;
COMMENT ON FUNCTION minima._proxy_slice_neighbors_10(text,text,integer,integer,integer,double precision,text,text,int4range,double precision) IS 'internal: an earlier proxy_slice_neighbors';

CREATE FUNCTION minima.proxy_path_cost(server text, edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true)
    RETURNS SETOF minima.path_total VOLATILE STRICT COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(server, format('SELECT minima._digest(%L)', edges), format(
             'minima.path_cost(%s, ARRAY(SELECT vid FROM (SELECT vid, ntile(parts) OVER (ORDER BY vid) - 1 AS own '
             'FROM unnest(%L::bigint[]) AS vid GROUP BY vid) AS starts WHERE own = part), %L::bigint[], %L::boolean)',
             format('%L::text', edges), start_vids, end_vids, directed)) AS line,
         CAST(line AS minima.path_total) AS found
    ORDER BY start_vid, end_vid;
END;
COMMENT ON FUNCTION minima.proxy_path_cost(text,text,bigint[],bigint[],boolean) IS 'path_cost, with a share of the starts on each node of a server';

CREATE FUNCTION minima.proxy_path_cost(
    server text, graph minima.graph, start_vids bigint[], end_vids bigint[],
    directed boolean DEFAULT true
)
    RETURNS SETOF minima.path_total VOLATILE STRICT COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(server, 'SELECT 0', format(
             'minima.path_cost(%s, ARRAY(SELECT vid FROM (SELECT vid, ntile(parts) OVER (ORDER BY vid) - 1 AS own '
             'FROM unnest(%L::bigint[]) AS vid GROUP BY vid) AS starts WHERE own = part), %L::bigint[], %L::boolean)',
             format('%L::minima.graph', graph), start_vids, end_vids, directed)) AS line,
         CAST(line AS minima.path_total) AS found
    ORDER BY start_vid, end_vid;
END;
COMMENT ON FUNCTION minima.proxy_path_cost(text,minima.graph,bigint[],bigint[],boolean) IS 'path_cost, with a share of the starts on each node of a server';

-- A batch job whose parts run on nodes. minima._store calls these. Each node holds the rows for the whole call, and keeps
-- a part's result in a cursor until the caller has stored it.

-- Each node gets several parts, so that all end together.
CREATE FUNCTION minima._proxy_hold(server text, links text[], routine text, arguments jsonb)
    RETURNS minima._held_search
    LANGUAGE plpgsql AS $$
DECLARE
    held minima._held_search := minima._proxy_agreed(server, minima._proxy_ask(links, '', format(
        'SELECT (query, against, parts, (pg_identify_object(%L::regclass, key_type, 0)).identity) FROM minima._hold(%L, %L)',
        'pg_catalog.pg_type', routine, arguments)))::minima._held_search;
BEGIN
    held.parts := greatest(held.parts, 4 * cardinality(links));
    RETURN held;
END $$;
COMMENT ON FUNCTION minima._proxy_hold(text,text[],text,jsonb) IS 'internal: _hold, on each node';

-- Returns NULL if every part is done, is one of `taken`, or is locked by another connection.
CREATE FUNCTION minima._proxy_claim(target regclass, undone int4multirange, taken int[])
    RETURNS int LANGUAGE plpgsql AS $$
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
COMMENT ON FUNCTION minima._proxy_claim(regclass,int4multirange,integer[]) IS 'internal: locks the next part of a batch job';

-- `taken` has the part that each node is at. A commit gives up their locks, so they are taken again after each. Another
-- connection may come between, and then computes the part too; only one stores it.
CREATE PROCEDURE minima._proxy_store(links text[], name text, target regclass, columns text, key_type regtype)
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
COMMENT ON PROCEDURE minima._proxy_store(text[],text,regclass,text,regtype) IS 'internal: runs the parts of a batch job on nodes, and closes the links';

