-- A call opens a *link* to each node, and closes it again however the call ends (src/pg/proxy/links.cpp). So no
-- connection passes from one role to another, and a node stops working once nobody waits for it.

-- once: 0.3.0
CREATE FOREIGN DATA WRAPPER minima;
COMMENT ON FOREIGN DATA WRAPPER minima IS 'for a server whose option "nodes" lists other foreign servers';

-- The module dblink is used without its extension, which would let every role connect to any host, and which dumps of
-- earlier releases do not create.
--- dblink_connect, to a foreign server
FUNCTION minima._proxy_connect(node text) RETURNS text STRICT;
--- dblink_send_query
FUNCTION minima._proxy_send(link text, command text) RETURNS void STRICT;
--- dblink_is_busy
FUNCTION minima._proxy_is_busy(link text) RETURNS boolean STRICT;
--- dblink_get_result
FUNCTION minima._proxy_result(link text) RETURNS SETOF record STRICT;
--- dblink_fetch
FUNCTION minima._proxy_fetch(link text, cursor text, count int) RETURNS SETOF record STRICT;
--- dblink_disconnect
FUNCTION minima._proxy_disconnect(link text) RETURNS void STRICT;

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
            HINT = 'Make a postgres_fdw server for each node, and name one that lists them: CREATE SERVER farm '
                   'FOREIGN DATA WRAPPER minima OPTIONS (nodes ''first, second'')';
    END IF;
    RETURN nodes;
END $$;

-- Callers poll, since dblink cannot wait for several nodes, and before PostgreSQL 17 cannot be cancelled while it waits
-- for one.
--- sleeps for a small share of the time that a wait has taken
FUNCTION minima._proxy_pause(since timestamptz) RETURNS void LANGUAGE sql VOLATILE
    RETURN pg_sleep(least(0.001 + extract(epoch FROM clock_timestamp() - since) / 100, 0.05));

--- waits for what was sent to the nodes, and gives each one's last value
FUNCTION minima._proxy_answers(links text[]) RETURNS text[] LANGUAGE plpgsql AS $$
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

-- The statements are `head`, in which %s stands for the node's number from 0, followed by `tail`.
--- runs statements on all nodes at once
FUNCTION minima._proxy_ask(links text[], head text, tail text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    PERFORM minima._proxy_send(links[i], format(head, i - 1) || tail) FROM generate_subscripts(links, 1) AS i;
    RETURN minima._proxy_answers(links);
END $$;

--- opens a link to each node of a server
FUNCTION minima._proxy_open(server text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    links text[] := ARRAY(SELECT minima._proxy_connect(unnest(minima._proxy_nodes(server))));
BEGIN
    -- The first setting has a node notice that its link was closed.
    PERFORM minima._proxy_ask(links, 'SET client_connection_check_interval = 200; SET extra_float_digits = 1;',
                              'SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0');
    RETURN links;
END $$;

-- On other rows a node would cut the parts differently, and lose or repeat pairs.
--- the digest on which all nodes agree, or an error
FUNCTION minima._proxy_agreed(server text, digests text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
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

-- `columns` is a column definition list.
--- all rows of a node's cursor "share"
FUNCTION minima._proxy_share(link text, columns text) RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    count bigint;
BEGIN
    LOOP
        RETURN QUERY EXECUTE format('SELECT * FROM minima._proxy_fetch($1, ''share'', 20000) AS fetched (%s)', columns) USING link;
        GET DIAGNOSTICS count = ROW_COUNT;
        EXIT WHEN count < 20000;
    END LOOP;
END $$;
