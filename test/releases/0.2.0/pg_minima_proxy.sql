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

CREATE VIEW minima._released AS VALUES
    ('minima.best_permutation(double precision[],double precision)'),
    ('minima.best_triangle(text)'),
    ('minima.broadcast_min(bytea,integer,text,boolean)'),
    ('minima.chromaprint(text)'),
    ('minima.components(text)'),
    ('minima.components_by(anyelement,text)'),
    ('minima.contract(minima.graph)'),
    ('minima.cosine_distance(bytea,bytea)'),
    ('minima.cosine_similarity(bytea,bytea)'),
    ('minima.cost_grid(double precision[],boolean)'),
    ('minima.devices()'),
    ('minima.engine()'),
    ('minima.graph_components(minima.graph,boolean,text)'),
    ('minima.graph_components(text,boolean,text)'),
    ('minima.graph_in(cstring)'),
    ('minima.graph_info(minima.graph)'),
    ('minima.graph_out(minima.graph)'),
    ('minima.graph_recv(internal)'),
    ('minima.graph_send(minima.graph)'),
    ('minima.grid(integer[],boolean)'),
    ('minima.grid(text,boolean)'),
    ('minima.grid_svg(text,bigint[])'),
    ('minima.hamming_distance(bytea,bytea)'),
    ('minima.inner_product(bytea,bytea)'),
    ('minima.k_shortest_paths(minima.graph,bigint,bigint,integer,boolean,text,text)'),
    ('minima.k_shortest_paths(text,bigint,bigint,integer,boolean,text,text)'),
    ('minima.l1_distance(bytea,bytea)'),
    ('minima.l2_distance(bytea,bytea)'),
    ('minima.last_run()'),
    ('minima.pack(double precision[],text)'),
    ('minima.path_cost(minima.graph,bigint,bigint,boolean)'),
    ('minima.path_cost(minima.graph,bigint,bigint,boolean,text,text)'),
    ('minima.path_cost(minima.graph,bigint,bigint[],boolean)'),
    ('minima.path_cost(minima.graph,bigint,bigint[],boolean,text,text)'),
    ('minima.path_cost(minima.graph,bigint[],bigint,boolean)'),
    ('minima.path_cost(minima.graph,bigint[],bigint,boolean,text,text)'),
    ('minima.path_cost(minima.graph,bigint[],bigint[],boolean)'),
    ('minima.path_cost(minima.graph,bigint[],bigint[],boolean,text,text)'),
    ('minima.path_cost(minima.graph,text,boolean)'),
    ('minima.path_cost(minima.graph,text,boolean,text,text)'),
    ('minima.path_cost(text,bigint,bigint,boolean)'),
    ('minima.path_cost(text,bigint,bigint,boolean,text,text)'),
    ('minima.path_cost(text,bigint,bigint[],boolean)'),
    ('minima.path_cost(text,bigint,bigint[],boolean,text,text)'),
    ('minima.path_cost(text,bigint[],bigint,boolean)'),
    ('minima.path_cost(text,bigint[],bigint,boolean,text,text)'),
    ('minima.path_cost(text,bigint[],bigint[],boolean)'),
    ('minima.path_cost(text,bigint[],bigint[],boolean,text,text)'),
    ('minima.path_cost(text,text,boolean)'),
    ('minima.path_cost(text,text,boolean,text,text)'),
    ('minima.path_via(minima.graph,bigint[],boolean,text,text)'),
    ('minima.path_via(text,bigint[],boolean,text,text)'),
    ('minima.photon_transport(jsonb,bigint,bigint)'),
    ('minima.proxy_path_cost(text,minima.graph,bigint[],bigint[],boolean)'),
    ('minima.proxy_path_cost(text,text,bigint[],bigint[],boolean)'),
    ('minima.proxy_slice_neighbors(text,text,integer,integer,integer,double precision,text,text,int4range,double precision)'),
    ('minima.proxy_slice_neighbors(text,text,integer,integer,integer,double precision,text,text,int4range,double precision,boolean)'),
    ('minima.proxy_slice_pairs(text,text,integer,integer,double precision,text,text,int4range,double precision)'),
    ('minima.proxy_slice_pairs(text,text,integer,integer,double precision,text,text,int4range,double precision,boolean)'),
    ('minima.reachable(minima.graph,bigint,double precision,boolean,boolean)'),
    ('minima.reachable(minima.graph,bigint,double precision,boolean,boolean,text,text,boolean)'),
    ('minima.reachable(minima.graph,bigint[],double precision,boolean,boolean)'),
    ('minima.reachable(minima.graph,bigint[],double precision,boolean,boolean,text,text,boolean)'),
    ('minima.reachable(text,bigint,double precision,boolean,boolean)'),
    ('minima.reachable(text,bigint,double precision,boolean,boolean,text,text,boolean)'),
    ('minima.reachable(text,bigint[],double precision,boolean,boolean)'),
    ('minima.reachable(text,bigint[],double precision,boolean,boolean,text,text,boolean)'),
    ('minima.reachable_edges(minima.graph,bigint,double precision,boolean,text,text,boolean)'),
    ('minima.reachable_edges(minima.graph,bigint[],double precision,boolean,text,text,boolean)'),
    ('minima.reachable_edges(text,bigint,double precision,boolean,text,text,boolean)'),
    ('minima.reachable_edges(text,bigint[],double precision,boolean,text,text,boolean)'),
    ('minima.segment_min(bytea,integer,text)'),
    ('minima.series_discords(double precision[],integer,integer,boolean)'),
    ('minima.series_matches(double precision[],double precision[],integer,double precision,boolean)'),
    ('minima.series_motifs(double precision[],integer,integer,boolean)'),
    ('minima.series_profile(double precision[],integer,double precision[],boolean)'),
    ('minima.shortest_path(minima.graph,bigint,bigint,boolean)'),
    ('minima.shortest_path(minima.graph,bigint,bigint,boolean,text,text)'),
    ('minima.shortest_path(minima.graph,bigint,bigint[],boolean)'),
    ('minima.shortest_path(minima.graph,bigint,bigint[],boolean,text,text)'),
    ('minima.shortest_path(minima.graph,bigint[],bigint,boolean)'),
    ('minima.shortest_path(minima.graph,bigint[],bigint,boolean,text,text)'),
    ('minima.shortest_path(minima.graph,bigint[],bigint[],boolean)'),
    ('minima.shortest_path(minima.graph,bigint[],bigint[],boolean,text,text)'),
    ('minima.shortest_path(minima.graph,text,boolean)'),
    ('minima.shortest_path(minima.graph,text,boolean,text,text)'),
    ('minima.shortest_path(text,bigint,bigint,boolean)'),
    ('minima.shortest_path(text,bigint,bigint,boolean,text,text)'),
    ('minima.shortest_path(text,bigint,bigint[],boolean)'),
    ('minima.shortest_path(text,bigint,bigint[],boolean,text,text)'),
    ('minima.shortest_path(text,bigint[],bigint,boolean)'),
    ('minima.shortest_path(text,bigint[],bigint,boolean,text,text)'),
    ('minima.shortest_path(text,bigint[],bigint[],boolean)'),
    ('minima.shortest_path(text,bigint[],bigint[],boolean,text,text)'),
    ('minima.shortest_path(text,text,boolean)'),
    ('minima.shortest_path(text,text,boolean,text,text)'),
    ('minima.slice_distance(bytea,bytea,integer,integer,text,int4range,double precision)'),
    ('minima.slice_distance(bytea,bytea,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_groups(text,integer,integer,double precision,text,int4range,double precision)'),
    ('minima.slice_groups(text,integer,integer,double precision,text,int4range,double precision,boolean)'),
    ('minima.slice_groups_by(anyelement,text,integer,integer,double precision,text,int4range,double precision,boolean)'),
    ('minima.slice_match(bytea,bytea,integer,integer,text,int4range,double precision)'),
    ('minima.slice_match(bytea,bytea,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_matrix(text,integer,integer,text,int4range,double precision)'),
    ('minima.slice_matrix(text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_matrix_by(anyelement,text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_neighbors(text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision)'),
    ('minima.slice_neighbors(text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_neighbors_by(anyelement,text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_overlaps(text,integer,integer,double precision,text,text,int4range,double precision,boolean)'),
    ('minima.slice_overlaps_by(anyelement,text,integer,integer,double precision,text,text,int4range,double precision,boolean)'),
    ('minima.slice_pairs(text,integer,integer,double precision,text,integer,integer,text,int4range,double precision)'),
    ('minima.slice_pairs(text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slice_pairs_by(anyelement,text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean)'),
    ('minima.slices_within(bytea,bytea,integer,integer,double precision,text,int4range,double precision,boolean)'),
    ('minima.to_bytes(bigint)'),
    ('minima.to_bytes(bit varying)'),
    ('minima.to_bytes(integer[])'),
    ('minima.tour(minima.graph,bigint[],boolean,boolean,text,text)'),
    ('minima.tour(text,bigint[],boolean,boolean,text,text)'),
    ('minima.unpack(bytea,text)'),
    ('minima.vector_groups(text,double precision,text)'),
    ('minima.vector_groups_by(anyelement,text,double precision,text)'),
    ('minima.vector_neighbors(text,integer,text,double precision,text)'),
    ('minima.vector_neighbors_by(anyelement,text,integer,text,double precision,text)'),
    ('minima.vector_pairs(text,double precision,text,text)'),
    ('minima.vector_pairs_by(anyelement,text,double precision,text,text)'),
    ('minima.version()'),
    ('minima.walk_range(integer,double precision)'),
    ('minima.with_turns(minima.graph,text,double precision)');

-- How a function gains options without breaking its callers; docs/releasing.md has the rules. The procedures here last
-- only as long as the script, like the view minima._released, which scripts/make-sql fills from upgrades/.

-- Defines `name` with the first `count` arguments of `model`, and its result and properties. `body` is SQL in which %s
-- stands for those arguments. Without one it is the model's C function. With `keyed`, an argument `key` comes first, and
-- the result's ids have its type.
CREATE PROCEDURE minima._derive(name text, model regprocedure, count int, body text, keyed boolean DEFAULT false)
    LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    f pg_proc := (SELECT pg_proc FROM pg_proc WHERE oid = model);
    arguments text;
    parameters text;
    result text := pg_get_function_result(model);
BEGIN
    SELECT string_agg(concat(quote_ident(f.proargnames[i]), ' ', f.proargtypes[i - 1]::regtype,
                             ' DEFAULT ' || pg_get_function_arg_default(model, i)), ', ' ORDER BY i),
           string_agg(concat('$', i), ', ' ORDER BY i)
    INTO arguments, parameters FROM generate_series(1, count) AS i;
    IF keyed THEN
        arguments := 'key anyelement, ' || arguments;
        SELECT format('TABLE (%s)', string_agg(format('%I %s', attname,
                   CASE WHEN attname IN ('id', 'id_a', 'id_b', 'group_id') THEN 'anyelement' ELSE atttypid::regtype END),
                   ', ' ORDER BY attnum))
        INTO result FROM pg_attribute JOIN pg_type ON attrelid = typrelid WHERE pg_type.oid = f.prorettype;
    END IF;
    EXECUTE concat_ws(' ',
        format('CREATE OR REPLACE FUNCTION minima.%I(%s) RETURNS %s', name, arguments, result),
        CASE WHEN body IS NULL THEN format('LANGUAGE c AS %L, %L', f.probin, f.prosrc)
             ELSE format('LANGUAGE sql AS %L', format(body, parameters)) END,
        CASE WHEN body IS NULL AND f.proisstrict AND NOT keyed THEN 'STRICT' END,
        CASE WHEN body IS NULL AND f.prosupport <> 0 THEN format('SUPPORT %s', f.prosupport) END,
        CASE f.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
        CASE f.proparallel WHEN 's' THEN 'PARALLEL SAFE' WHEN 'r' THEN 'PARALLEL RESTRICTED' END,
        'COST', f.procost::numeric, 'ROWS ' || nullif(f.prorows, 0)::numeric);
END $$;

-- Gives a new function the owner and the privileges of the one that it succeeds.
CREATE PROCEDURE minima._inherit(heir regprocedure, elder regprocedure) LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    EXECUTE format('ALTER ROUTINE %s OWNER TO %s', heir, (SELECT proowner::regrole FROM pg_proc WHERE oid = elder));
    FOR statement IN
        SELECT format(CASE WHEN oid = heir THEN 'REVOKE ALL ON ROUTINE %s FROM %s'
                           WHEN is_grantable THEN 'GRANT EXECUTE ON ROUTINE %s TO %s WITH GRANT OPTION'
                           ELSE 'GRANT EXECUTE ON ROUTINE %s TO %s' END,
                      heir, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) WITH ORDINALITY
        WHERE oid IN (heir, elder) AND EXISTS (SELECT FROM pg_proc WHERE oid IN (heir, elder) AND proacl IS NOT NULL)
        ORDER BY oid = elder, ordinality
    LOOP
        EXECUTE statement;
    END LOOP;
    -- PostgreSQL takes what a script grants for the extension's own doing, and so would leave it out of dumps. From 17 on
    -- it also notes the roles of such grants.
    DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, heir);
    DELETE FROM pg_shdepend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, heir, 'i')
        AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
END $$;

-- Follows the definitions of a function or procedure, in the place of COMMENT. Where one has gained options, the shorter
-- one that an upgrade finds is set aside. A released function with N arguments lives on as _NAME_N, for the views and
-- columns that use it, and also in a new installation, for their dumps.
CREATE PROCEDURE minima._publish(name text, description text) LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    f record;
    shorter regprocedure;
    retired text;
BEGIN
    FOR f IN
        SELECT oid::regprocedure AS longer, count, types, probin IS NOT NULL AS is_c,
               format('minima.%s(%s)', name, types) IN (TABLE minima._released) AS is_released
        FROM pg_proc, generate_series(pronargs - pronargdefaults, pronargs - 1) AS count,
             array_to_string(proargtypes[0:count - 1]::regtype[], ',') AS types
        WHERE pronamespace = 'minima'::regnamespace AND proname = name ORDER BY pronargs DESC
    LOOP
        CONTINUE WHEN (SELECT proname FROM pg_proc WHERE oid = f.longer) <> name;
        retired := format(CASE WHEN f.is_released THEN '_%s_%s' ELSE '_obsolete_%s_%s' END, name, f.count);
        shorter := to_regprocedure(format('minima.%I(%s)', name, f.types));
        IF shorter IS NOT NULL THEN
            CALL minima._inherit(f.longer, shorter);
            EXECUTE format('ALTER ROUTINE %s RENAME TO %I', shorter, retired);
        END IF;
        CONTINUE WHEN NOT f.is_released;
        CALL minima._derive(retired, f.longer, f.count,
                            CASE WHEN NOT f.is_c THEN format('SELECT * FROM minima.%I(%%s)', name) END);
        EXECUTE format('COMMENT ON FUNCTION minima.%I(%s) IS %L', retired, f.types, 'internal: an earlier ' || name);
    END LOOP;

    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = name LOOP
        EXECUTE format('COMMENT ON ROUTINE %s IS %L', f.oid::regprocedure, description);
    END LOOP;
END $$;

-- The same for a function whose rows stream, after the C function _NAME has been defined. PostgreSQL drains a C function
-- in FROM before it returns a row, but not one in a select list. So NAME is a wrapper that the planner inlines, for which
-- it must be STABLE, not STRICT and without SET.
CREATE PROCEDURE minima._publish_stream(name text, description text) LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    source pg_proc;
BEGIN
    CALL minima._publish('_' || name, 'internal: call ' || name);
    SELECT * INTO STRICT source FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = '_' || name;
    CALL minima._derive(name, source.oid, source.pronargs,
                        format('SELECT (r).* FROM (SELECT minima.%I(%%s) AS r) AS s', source.proname));
    CALL minima._publish(name, description);
END $$;


-- Follows the publishing of a C function or of a stream, and makes its twin NAME_by, for ids of any type.
CREATE PROCEDURE minima._publish_twin(name text) LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    description text := format('%s for ids of the type of key', name);
    source pg_proc;
BEGIN
    SELECT * INTO STRICT source FROM pg_proc
    WHERE pronamespace = 'minima'::regnamespace AND proname IN (name, '_' || name) AND probin IS NOT NULL;
    CALL minima._derive(source.proname || '_by', source.oid, source.pronargs, NULL, keyed => true);
    IF source.proname = name THEN
        CALL minima._publish(name || '_by', description);
    ELSE
        CALL minima._publish_stream(name || '_by', description);
    END IF;
END $$;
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


-- Only now has nothing any use for the internal functions and the procedures that were set aside.
DO $$
DECLARE
    obsolete text := (SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc
                      WHERE pronamespace = 'minima'::regnamespace AND starts_with(proname, '_obsolete_'));
BEGIN
    IF obsolete IS NOT NULL THEN EXECUTE 'DROP ROUTINE ' || obsolete; END IF;
END $$;

DROP PROCEDURE minima._publish_twin, minima._publish_stream, minima._publish, minima._inherit, minima._derive;
DROP VIEW minima._released;
