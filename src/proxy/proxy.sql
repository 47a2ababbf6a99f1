-- Returns all nodes' rows of `search`, as text. The nodes first compare the value of `digest`, in the snapshots that they
-- then search; if it is NULL there are no rows. Both are SQL, in which `part` is the node's number and `parts` the number
-- of nodes.
--- the rows of a search, of which each node does a share
FUNCTION minima._proxy_rows(server text, digest text, search text) RETURNS SETOF text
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

-- A slice function takes its part among its arguments.
--- the rows of a search of corpus queries, as _held_rows gives them
FUNCTION minima._proxy_search(search text, arguments jsonb) RETURNS SETOF minima.slice_neighbor LANGUAGE sql VOLATILE
BEGIN ATOMIC
    SELECT found.*
    FROM minima._proxy_rows(arguments ->> 'server', format(
             'SELECT query || concat(against) FROM minima._hold(%L, %L %s)', search, arguments - 'server',
             CASE WHEN starts_with(search, 'slice') THEN '|| to_jsonb(node)' END),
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

--- vector_pairs, with a part on each node of a server
FUNCTION minima.proxy_vector_pairs(server text, @vector_pairs)
    RETURNS SETOF minima.vector_pair VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, distance FROM minima._proxy_search('vector_pairs', @arguments);
END;

--- vector_neighbors, with a share of the vectors on each node of a server
FUNCTION minima.proxy_vector_neighbors(server text, @vector_neighbors)
    RETURNS SETOF minima.vector_neighbor VOLATILE COST 10000000 ROWS 10000 LANGUAGE sql
BEGIN ATOMIC
    SELECT id_a, id_b, rank, distance FROM minima._proxy_search('vector_neighbors', @arguments);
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
