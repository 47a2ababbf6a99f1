-- A call opens a *link* to each node, which is a connection of dblink's, and closes it again however the call ends. So no
-- connection passes from one role to another, and a node stops working once nobody waits for it.

-- once: 0.3.0
CREATE FOREIGN DATA WRAPPER minima;
COMMENT ON FOREIGN DATA WRAPPER minima IS 'for a server whose option "nodes" lists other foreign servers';

-- The module dblink is used without its extension, which would let every role connect to any host, and which dumps of
-- earlier releases do not create. None of its functions here opens a connection.
--- dblink_connect, to a foreign server
FUNCTION minima._proxy_connect(link text, node text) RETURNS text STRICT SYMBOL connect_node;
--- dblink_send_query
FUNCTION minima._proxy_send(link text, command text) RETURNS int
    AS '$libdir/dblink', 'dblink_send_query' LANGUAGE c STRICT;
--- dblink_is_busy
FUNCTION minima._proxy_is_busy(link text) RETURNS int
    AS '$libdir/dblink', 'dblink_is_busy' LANGUAGE c STRICT;
--- dblink_get_result
FUNCTION minima._proxy_result(link text) RETURNS SETOF record
    AS '$libdir/dblink', 'dblink_get_result' LANGUAGE c STRICT;
--- dblink_fetch
FUNCTION minima._proxy_fetch(link text, cursor text, count int) RETURNS SETOF record
    AS '$libdir/dblink', 'dblink_fetch' LANGUAGE c STRICT;
--- dblink_disconnect
FUNCTION minima._proxy_disconnect(link text) RETURNS text
    AS '$libdir/dblink', 'dblink_disconnect' LANGUAGE c STRICT;

--- the foreign servers that a server lists as its nodes
FUNCTION minima._proxy_nodes(server text) RETURNS text[] LANGUAGE plpgsql STABLE STRICT AS $$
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
            HINT = format('Drop it, make a postgres_fdw server for each node, and then: CREATE SERVER %I FOREIGN DATA WRAPPER minima '
                          'OPTIONS (nodes ''first, second'')', server);
    END IF;
    RETURN nodes;
END $$;

-- Runs statements on all nodes at once, and returns each node's last value. They are `head`, in which %s stands for the
-- node's number from 0, followed by `tail`. It polls, since dblink cannot wait for several nodes, and before PostgreSQL 17
-- cannot be cancelled while it waits for one.
--- runs statements on all nodes at once
FUNCTION minima._proxy_ask(links text[], head text, tail text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz := clock_timestamp();
    waiting int[] := ARRAY(SELECT generate_subscripts(links, 1));
    answers text[];
    answer text;
    i int;
BEGIN
    FOREACH i IN ARRAY waiting LOOP
        IF minima._proxy_send(links[i], format(head, i - 1) || tail) = 0 THEN
            RAISE connection_failure USING MESSAGE = format('lost the connection %s', links[i]);
        END IF;
    END LOOP;
    WHILE cardinality(waiting) > 0 LOOP
        PERFORM pg_sleep(least(0.001 + extract(epoch FROM clock_timestamp() - began) / 100, 0.05));
        FOREACH i IN ARRAY waiting LOOP
            WHILE minima._proxy_is_busy(links[i]) = 0 LOOP
                SELECT * INTO answer FROM minima._proxy_result(links[i]) AS result (value text);
                IF NOT FOUND THEN
                    waiting := array_remove(waiting, i);
                    EXIT;
                END IF;
                answers[i] := answer;
            END LOOP;
        END LOOP;
    END LOOP;
    RETURN answers;
END $$;

-- Returns all nodes' rows of `search`, as text. On other rows a node would cut the parts differently, and lose or repeat
-- pairs. So the nodes first compare the value of `digest`, in the snapshots that they then search; if it is NULL there are
-- no rows. Both are SQL, in which `part` is the node's number and `parts` the number of nodes.
--- the rows of a search, of which each node does a share
FUNCTION minima._proxy_rows(server text, digest text, search text) RETURNS SETOF text
    LANGUAGE plpgsql AS $$
DECLARE
    links text[] := '{}';
    link text;
    node text;
    digests text[];
    numbered text;
BEGIN
    IF server IS NULL THEN RETURN; END IF;
    FOREACH node IN ARRAY minima._proxy_nodes(server) LOOP
        link := concat(left(node, 12), ' ', left(gen_random_uuid()::text, 13));  -- within the 63 bytes of a name
        links := links || CASE WHEN minima._proxy_connect(link, node) = 'OK' THEN link END;  -- no cancel comes between
    END LOOP;

    -- The first setting has a node notice that its link was closed.
    PERFORM minima._proxy_ask(links, 'SET client_connection_check_interval = 200;',
                              'SET idle_in_transaction_session_timeout = 0; SET extra_float_digits = 1');
    numbered := format('(VALUES (%%s, %s)) AS node (part, parts), ', cardinality(links));
    digests := minima._proxy_ask(links, 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT digest FROM ' || numbered,
                                 format('LATERAL (%s) AS held (digest)', digest));
    IF digests[1] <> ANY (digests) THEN
        RAISE data_exception USING MESSAGE = format('the nodes of %s do not have the same rows', server),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;

    -- Each node keeps its rows until all have finished. Fetching them then never waits for a search.
    IF digests[1] IS NOT NULL THEN
        PERFORM minima._proxy_ask(links, 'DECLARE share SCROLL CURSOR FOR SELECT found FROM ' || numbered,
                                  search || ' AS found; MOVE ALL IN share; MOVE ABSOLUTE 0 IN share');
        FOREACH link IN ARRAY links LOOP
            LOOP
                RETURN QUERY SELECT * FROM minima._proxy_fetch(link, 'share', 20000) AS fetched (line text);
                EXIT WHEN NOT FOUND;
            END LOOP;
        END LOOP;
    END IF;
    PERFORM minima._proxy_ask(links, 'COMMIT', '');
    WHILE cardinality(links) > 0 LOOP
        links := CASE WHEN minima._proxy_disconnect(links[1]) = 'OK' THEN links[2:] END;
    END LOOP;
EXCEPTION WHEN query_canceled OR OTHERS THEN
    PERFORM minima._proxy_disconnect(opened) FROM unnest(links) AS opened;
    RAISE;
END $$;

--- the rows of a search of corpus queries, as _held_rows gives them
FUNCTION minima._proxy_search(search text, arguments jsonb) RETURNS SETOF minima.slice_neighbor LANGUAGE sql VOLATILE
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(arguments ->> 'server', format(
             'SELECT query || concat(against) FROM minima._hold(%L, %L || to_jsonb(node))', search, arguments - 'server'),
             'minima._held_rows(NULL::bigint, part, parts)') AS line,
         CAST(line AS minima.slice_neighbor) AS found;
END;

--- slice_pairs, with a part on each node of a server
FUNCTION minima.proxy_slice_pairs(server text, @slice_pairs, @slice_options)
    RETURNS SETOF minima.slice_pair VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, distance, offset_a, offset_b FROM minima._proxy_search('slice_pairs', @arguments);
END;

--- slice_neighbors, with a part on each node of a server
FUNCTION minima.proxy_slice_neighbors(server text, @slice_neighbors, @slice_options)
    RETURNS SETOF minima.slice_neighbor VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT * FROM (
        SELECT id_a, id_b, (row_number() OVER (PARTITION BY id_a ORDER BY distance, id_b))::int AS rank,
               distance, offset_a, offset_b
        FROM minima._proxy_search('slice_neighbors', @arguments)
    ) AS merged WHERE rank <= k;
END;

RETIRED proxy_slice_pairs, proxy_slice_neighbors WITHOUT seeded;

-- A stored graph is sent to the nodes, which so have nothing to compare.
DEFINE @graph | @graph_digest | @graph_as_sql AS
    edges text         | format('SELECT minima._digest(%L)', edges) | format('%L::text', edges)
    graph minima.graph | 'SELECT 0'                                 | format('%L::minima.graph', graph);

--- path_cost, with a share of the starts on each node of a server
FUNCTION minima.proxy_path_cost(server text, @graph, start_vids bigint[], end_vids bigint[], @directed)
    RETURNS SETOF minima.path_total VOLATILE STRICT COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(server, @graph_digest, format(
             'minima.path_cost(%s, ARRAY(SELECT vid FROM (SELECT vid, ntile(parts) OVER (ORDER BY vid) - 1 AS own '
             'FROM unnest(%L::bigint[]) AS vid GROUP BY vid) AS starts WHERE own = part), %L::bigint[], %L::boolean)',
             @graph_as_sql, start_vids, end_vids, directed)) AS line,
         CAST(line AS minima.path_total) AS found
    ORDER BY start_vid, end_vid;
END;
