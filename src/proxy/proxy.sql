-- Each call has two rounds. The first counts the nodes and takes the digests of the queries' rows. In the second each
-- node does its share, provided that it reads the rows which the first round saw: on other rows it would cut the parts
-- differently, and lose or repeat pairs. PL/Proxy turns any node's failure into an error, but only hangs up on
-- the others, and that at its next call; so the first round also has them watch their connections. Floats travel as
-- text, so both sides must write all digits.

CREATE OR REPLACE FUNCTION minima._proxy_digests(server text, text, text, OUT of_query text, OUT of_against text)
    RETURNS SETOF record LANGUAGE plproxy AS $$
    CLUSTER pg_catalog.concat(server);
    RUN ON ALL;
    SELECT minima._digest($2) AS of_query, minima._digest($3) AS of_against
    FROM pg_catalog.set_config('client_connection_check_interval', '1s', false) AS watch,
         pg_catalog.set_config('extra_float_digits', '1', false) AS digits;
$$;
CALL minima._publish('_proxy_digests', 'internal: each node''s digests of two queries');

CREATE OR REPLACE FUNCTION minima._proxy_survey(server text, query text, against text,
                                     OUT parts int[], OUT of_query text, OUT of_against text) LANGUAGE plpgsql AS $$
DECLARE
    nodes int;
    kinds int;
BEGIN
    SELECT count(*), count(DISTINCT d), min(d.of_query), min(d.of_against) INTO nodes, kinds, of_query, of_against
    FROM minima._proxy_digests(server, query, against) AS d;
    IF kinds <> 1 THEN
        RAISE data_exception USING MESSAGE = format('the nodes of %s do not have the same rows', server),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;
    parts := ARRAY(SELECT generate_series(0, nodes - 1));
END $$;
CALL minima._publish('_proxy_survey', 'internal: a part for each node, and the digests that they agree on');

CREATE OR REPLACE FUNCTION minima._proxy_pairs(
    server text, my_parts int[], int, text, text, text, text, int, int, float8, text, int4range, float8,
    boolean DEFAULT false
) RETURNS SETOF minima.slice_pair LANGUAGE plproxy SET extra_float_digits = 1 AS $$
    CLUSTER pg_catalog.concat(server);
    SPLIT my_parts;
    RUN ON my_parts;
    SELECT found.* FROM pg_catalog.unnest(my_parts) AS p,
        minima.slice_pairs(minima._if_same_rows($4, $5), $8, $9, $10, minima._if_same_rows($6, $7), p, $3,
                           $11, $12, $13, $14) AS found;
$$;
CALL minima._publish('_proxy_pairs', 'internal: call proxy_slice_pairs');

CREATE OR REPLACE FUNCTION minima.proxy_slice_pairs(
    server text, query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_pair LANGUAGE sql VOLATILE COST 10000000 ROWS 10000
BEGIN ATOMIC
    SELECT found.* FROM minima._proxy_survey(server, query, against) AS s,
        minima._proxy_pairs(server, s.parts, cardinality(s.parts), query, s.of_query, against, s.of_against,
                            size, shift, max_distance, metric, lags, min_activity, seeded) AS found
    WHERE server IS NOT NULL;
END;
CALL minima._publish('proxy_slice_pairs', 'slice_pairs, with a part on each node of a PL/Proxy server');

CREATE OR REPLACE FUNCTION minima._proxy_neighbors(
    server text, my_parts int[], int, text, text, text, text, int, int, int, float8, text, int4range, float8,
    boolean DEFAULT false
) RETURNS SETOF minima.slice_neighbor LANGUAGE plproxy SET extra_float_digits = 1 AS $$
    CLUSTER pg_catalog.concat(server);
    SPLIT my_parts;
    RUN ON my_parts;
    SELECT found.* FROM pg_catalog.unnest(my_parts) AS p,
        minima.slice_neighbors(minima._if_same_rows($4, $5), $8, $9, $10, $11, minima._if_same_rows($6, $7), p, $3,
                               $12, $13, $14, $15) AS found;
$$;
CALL minima._publish('_proxy_neighbors', 'internal: call proxy_slice_neighbors');

CREATE OR REPLACE FUNCTION minima.proxy_slice_neighbors(
    server text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_neighbor LANGUAGE sql VOLATILE COST 10000000 ROWS 10000
BEGIN ATOMIC
    SELECT * FROM (
        SELECT id_a, id_b, (row_number() OVER (PARTITION BY id_a ORDER BY distance, id_b))::int AS rank,
               distance, offset_a, offset_b
        FROM minima._proxy_survey(server, query, against) AS s,
            minima._proxy_neighbors(server, s.parts, cardinality(s.parts), query, s.of_query, against, s.of_against,
                                    size, shift, k, max_distance, metric, lags, min_activity, seeded)
        WHERE server IS NOT NULL
    ) AS merged WHERE rank <= k;
END;
CALL minima._publish('proxy_slice_neighbors', 'slice_neighbors, with a part on each node of a PL/Proxy server');

-- PL/Proxy gives each node the starts whose entry in `owners` is its number.
CREATE OR REPLACE FUNCTION minima._proxy_costs(server text, owners int[], starts bigint[], text, text, bigint[], boolean)
    RETURNS SETOF minima.path_total LANGUAGE plproxy AS $$
    CLUSTER pg_catalog.concat(server);
    SPLIT owners, starts;
    RUN ON owners;
    SELECT * FROM minima.path_cost(minima._if_same_rows($4, $5), starts, $6, $7);
$$;
CALL minima._publish('_proxy_costs', 'internal: call proxy_path_cost');

CREATE OR REPLACE FUNCTION minima._proxy_graph_costs(server text, owners int[], starts bigint[], minima.graph, bigint[], boolean)
    RETURNS SETOF minima.path_total LANGUAGE plproxy AS $$
    CLUSTER pg_catalog.concat(server);
    SPLIT owners, starts;
    RUN ON owners;
    SELECT * FROM minima.path_cost($4, starts, $5, $6);
$$;
CALL minima._publish('_proxy_graph_costs', 'internal: call proxy_path_cost');

CREATE OR REPLACE FUNCTION minima._proxy_deal(start_vids bigint[], nodes int, OUT owners int[], OUT starts bigint[])
    LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT coalesce(array_agg((place % nodes)::int), '{}'), coalesce(array_agg(vertex), '{}')
    FROM (SELECT vertex, row_number() OVER (ORDER BY vertex) - 1 AS place
          FROM unnest(start_vids) AS vertex GROUP BY vertex) AS dealt;
END;
CALL minima._publish('_proxy_deal', 'internal: deals the different starts to the nodes in turn');

CREATE OR REPLACE FUNCTION minima.proxy_path_cost(
    server text, edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true
) RETURNS SETOF minima.path_total LANGUAGE sql VOLATILE STRICT COST 10000000 ROWS 10000
BEGIN ATOMIC
    SELECT found.* FROM minima._proxy_survey(server, edges, NULL) AS s,
        minima._proxy_deal(start_vids, cardinality(s.parts)) AS d,
        minima._proxy_costs(server, d.owners, d.starts, edges, s.of_query, end_vids, directed) AS found
    ORDER BY start_vid, end_vid;
END;

CREATE OR REPLACE FUNCTION minima.proxy_path_cost(
    server text, graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true
) RETURNS SETOF minima.path_total LANGUAGE sql VOLATILE STRICT COST 10000000 ROWS 10000
BEGIN ATOMIC
    SELECT found.* FROM minima._proxy_survey(server, NULL, NULL) AS s,
        minima._proxy_deal(start_vids, cardinality(s.parts)) AS d,
        minima._proxy_graph_costs(server, d.owners, d.starts, graph, end_vids, directed) AS found
    ORDER BY start_vid, end_vid;
END;
CALL minima._publish('proxy_path_cost', 'path_cost, with a share of the starts on each node of a PL/Proxy server');

