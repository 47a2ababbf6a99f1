\echo Use "CREATE EXTENSION pg_minima CASCADE" to load this file. \quit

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
-- Every function acts with its caller's privileges, so every role may use them.
-- once: 0.1.0
GRANT USAGE ON SCHEMA minima TO PUBLIC;

-- once: 0.1.0
CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

CREATE OR REPLACE FUNCTION minima.devices() RETURNS SETOF minima.device_info
    AS 'MODULE_PATHNAME', 'minima_devices' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000 ROWS 2;
CALL minima._publish('devices', 'the CPU and each GPU, or why there is no GPU');

CREATE OR REPLACE FUNCTION minima.engine() RETURNS minima.engine_info
    AS 'MODULE_PATHNAME', 'minima_engine' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000;
CALL minima._publish('engine', 'the engine process, which this starts if need be');

CREATE OR REPLACE FUNCTION minima.last_run() RETURNS minima.run_info
    AS 'MODULE_PATHNAME', 'minima_last_run' LANGUAGE c VOLATILE PARALLEL RESTRICTED;
CALL minima._publish('last_run', 'the device and times of this connection''s last table-level call');

CREATE OR REPLACE FUNCTION minima.version() RETURNS text
    AS 'MODULE_PATHNAME', 'minima_version' LANGUAGE c STABLE PARALLEL SAFE;
CALL minima._publish('version', 'the release and build of the module, and so of any engine that answers it');

-- once: 0.1.0
CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

CREATE OR REPLACE FUNCTION minima._activity() RETURNS SETOF minima.activity_info
    AS 'MODULE_PATHNAME', 'minima_activity' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
CALL minima._publish('_activity', 'internal: read the view activity');

CREATE OR REPLACE VIEW minima.activity AS SELECT * FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';

-- once: 0.1.0
GRANT SELECT ON minima.activity TO PUBLIC;

-- The access method. Its operators are internal: planner.cpp writes them in place of the calls that users write.

-- once: 0.2.0
CREATE TYPE minima._lookup AS (
    function text, value bytea, column_is_a boolean, nulls_first boolean,
    size int, shift int, max_distance float8, metric text, lags int4range, min_activity float8, seeded boolean
);
CREATE TYPE minima.index_info AS (index regclass, rows bigint, host_bytes bigint, gpu_bytes bigint);

CREATE OR REPLACE FUNCTION minima._index_method(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME', 'minima_index_method' LANGUAGE c;
CALL minima._publish('_index_method', 'internal: the callbacks of the access method');

CREATE OR REPLACE FUNCTION minima._lookup_matches(data bytea, lookup minima._lookup) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_lookup_matches' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_lookup_matches', 'internal: slices_within as an operator');

CREATE OR REPLACE FUNCTION minima._lookup_distance(data bytea, lookup minima._lookup) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_lookup_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('_lookup_distance', 'internal: a distance as an operator');

CREATE OR REPLACE FUNCTION minima._within_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_within_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_within_support', 'internal: lets an index serve slices_within');

-- once: 0.2.0
CREATE ACCESS METHOD minima TYPE INDEX HANDLER minima._index_method;
CREATE OPERATOR minima.@~ (LEFTARG = bytea, RIGHTARG = minima._lookup, FUNCTION = minima._lookup_matches);
CREATE OPERATOR minima.<@~> (LEFTARG = bytea, RIGHTARG = minima._lookup, FUNCTION = minima._lookup_distance);
CREATE OPERATOR CLASS minima.byte_ops DEFAULT FOR TYPE bytea USING minima AS
    OPERATOR 1 minima.@~ (bytea, minima._lookup),
    OPERATOR 2 minima.<@~> (bytea, minima._lookup) FOR ORDER BY pg_catalog.float_ops;
CREATE OPERATOR CLASS minima.float_ops FOR TYPE bytea USING minima AS
    OPERATOR 3 minima.<@~> (bytea, minima._lookup) FOR ORDER BY pg_catalog.float_ops;

COMMENT ON ACCESS METHOD minima IS 'exact lookups of slices, hashes and float vectors';
COMMENT ON OPERATOR minima.@~ (bytea, minima._lookup) IS 'internal: call slices_within';
COMMENT ON OPERATOR minima.<@~> (bytea, minima._lookup) IS 'internal: order by a distance function';
COMMENT ON OPERATOR CLASS minima.byte_ops USING minima IS 'serves slices_within, slice_distance and hamming_distance';
COMMENT ON OPERATOR CLASS minima.float_ops USING minima IS 'serves the distances of float vectors';

CREATE OR REPLACE FUNCTION minima._indexes() RETURNS SETOF minima.index_info
    AS 'MODULE_PATHNAME', 'minima_indexes' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
CALL minima._publish('_indexes', 'internal: read the view indexes');

CREATE OR REPLACE VIEW minima.indexes AS SELECT * FROM minima._indexes();
COMMENT ON VIEW minima.indexes IS 'what the engine holds now of this database''s indexes';

-- once: 0.2.0
GRANT SELECT ON minima.indexes TO PUBLIC;

CREATE OR REPLACE FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32') RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_pack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('pack', 'numbers as a bytea of little-endian integers or floats');

CREATE OR REPLACE FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32') RETURNS float8[]
    AS 'MODULE_PATHNAME', 'minima_unpack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('unpack', 'the numbers in a bytea of little-endian integers or floats');

CREATE OR REPLACE FUNCTION minima.to_bytes(items int[]) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CREATE OR REPLACE FUNCTION minima.to_bytes(hash bigint) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CREATE OR REPLACE FUNCTION minima.to_bytes(bits varbit) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CALL minima._publish('to_bytes', 'the bytes of a fingerprint or a hash, as a corpus query reads them');

CREATE OR REPLACE FUNCTION minima.chromaprint(output text) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_chromaprint' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CALL minima._publish('chromaprint', 'the 4-byte items of the fingerprint that fpcalc printed for one file');

CREATE OR REPLACE FUNCTION minima.hamming_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_hamming_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5;
CALL minima._publish('hamming_distance', 'the number of bits in which two vectors of one length differ');

CREATE OR REPLACE FUNCTION minima._id_type(query text) RETURNS regtype
    AS 'MODULE_PATHNAME', 'minima_id_type' LANGUAGE c STABLE STRICT PARALLEL UNSAFE;
CALL minima._publish('_id_type', 'internal: tells the client the type of a query''s first column, without running it');

-- once: 0.1.0
CREATE TYPE minima.graph;

CREATE OR REPLACE FUNCTION minima.graph_in(cstring) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE OR REPLACE FUNCTION minima.graph_out(minima.graph) RETURNS cstring
    AS 'MODULE_PATHNAME', 'minima_graph_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE OR REPLACE FUNCTION minima.graph_recv(internal) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_recv' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE OR REPLACE FUNCTION minima.graph_send(minima.graph) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_graph_send' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CALL minima._publish('graph_in', 'reads and checks a graph''s text form');
CALL minima._publish('graph_out', 'a graph''s text form: its binary form in base64');
CALL minima._publish('graph_recv', 'reads and checks a graph''s binary form');
CALL minima._publish('graph_send', 'a graph''s binary form');

-- Stored uncompressed, so that reading the header fetches one chunk.
-- once: 0.1.0
CREATE TYPE minima.graph (
    INPUT = minima.graph_in, OUTPUT = minima.graph_out, RECEIVE = minima.graph_recv, SEND = minima.graph_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external
);
COMMENT ON TYPE minima.graph IS 'a graph that the engine keeps prepared, by its digest';

-- once: 0.1.0
CREATE TYPE minima.graph_size AS (vertices bigint, edges bigint, bytes bigint);
CREATE TYPE minima.path_step AS (
    seq int, path_seq int, start_vid bigint, end_vid bigint, node bigint, edge bigint, cost float8, agg_cost float8
);
CREATE TYPE minima.path_total AS (start_vid bigint, end_vid bigint, agg_cost float8);
CREATE TYPE minima.tree_node AS (
    seq bigint, depth bigint, start_vid bigint, pred bigint, node bigint, edge bigint, cost float8, agg_cost float8
);

-- once: 0.2.0
CREATE TYPE minima.via_step AS (seq int, leg int, node bigint, edge bigint, cost float8, agg_cost float8);
CREATE TYPE minima.tour_stop AS (seq int, node bigint, cost float8, agg_cost float8);
CREATE TYPE minima.alternative_step AS (
    seq int, path_id int, path_seq int, node bigint, edge bigint, cost float8, agg_cost float8
);
CREATE TYPE minima.edge_stretch AS (start_vid bigint, edge bigint, from_fraction float8, to_fraction float8);
CREATE TYPE minima.vertex_component AS (node bigint, component bigint);

CREATE OR REPLACE FUNCTION minima._graph_equal(a minima.graph, b minima.graph) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_graph_equal' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_graph_equal', 'internal: the operator =');

CREATE OR REPLACE FUNCTION minima._graph_hash(graph minima.graph) RETURNS int
    AS 'MODULE_PATHNAME', 'minima_graph_hash' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_graph_hash', 'internal: the hash function of graph_ops');

-- Logical replication, DISTINCT and GROUP BY find a type's equality through its operator class.
-- once: 0.2.0
CREATE OPERATOR minima.= (
    LEFTARG = minima.graph, RIGHTARG = minima.graph, FUNCTION = minima._graph_equal,
    COMMUTATOR = OPERATOR(minima.=), RESTRICT = eqsel, JOIN = eqjoinsel, HASHES
);
COMMENT ON OPERATOR minima.= (minima.graph, minima.graph) IS 'whether two graphs have the same vertices and edges';
CREATE OPERATOR CLASS minima.graph_ops DEFAULT FOR TYPE minima.graph USING hash AS
    OPERATOR 1 minima.=, FUNCTION 1 minima._graph_hash(minima.graph);

CREATE OR REPLACE FUNCTION minima.graph_info(graph minima.graph) RETURNS minima.graph_size
    AS 'MODULE_PATHNAME', 'minima_graph_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('graph_info', 'the number of a graph''s vertices, edges and bytes');

CREATE OR REPLACE FUNCTION minima._graph_agg_finish(internal) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_agg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
CALL minima._publish('_graph_agg_finish', 'internal: the result of graph_agg');

CREATE OR REPLACE FUNCTION minima.grid(map text, diagonal boolean DEFAULT false) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_grid_of_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
CREATE OR REPLACE FUNCTION minima.grid(cells int[], diagonal boolean DEFAULT false) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_grid_of_array' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
CALL minima._publish('grid', 'the graph of a map: rows in which 0 is free, or a Moving AI map');

CREATE OR REPLACE FUNCTION minima.cost_grid(costs float8[], diagonal boolean DEFAULT false) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_cost_grid' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
CALL minima._publish('cost_grid', 'the graph of a raster of costs, in which NULL is a wall');

-- Another version of METIS may give another order.
CREATE OR REPLACE FUNCTION minima.contract(graph minima.graph) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_contract' LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 1000000;
CALL minima._publish('contract', 'the same graph with an order of contraction, for much faster routes and matrices');

CREATE OR REPLACE FUNCTION minima.with_turns(graph minima.graph, restrictions text, u_turn_cost float8 DEFAULT 'Infinity')
    RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_with_turns' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 100000;
CALL minima._publish('with_turns', 'the same graph with banned or costly turns');

CREATE OR REPLACE FUNCTION minima.grid_svg(map text, nodes bigint[]) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_grid_svg' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
CALL minima._publish('grid_svg', 'a picture of a map with a route on it');

-- graph_agg, without and with reverse_cost. Its state is outside work_mem's accounts; SSPACE keeps the planner from
-- holding many at once.
DO $$
DECLARE
    edge text;
BEGIN
    FOREACH edge IN ARRAY ARRAY['id bigint, source bigint, target bigint, cost float8',
                                'id bigint, source bigint, target bigint, cost float8, reverse_cost float8'] LOOP
        EXECUTE format($sql$
            CREATE OR REPLACE FUNCTION minima._graph_agg_add(state internal, %1$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'minima_graph_agg_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
            COMMENT ON FUNCTION minima._graph_agg_add(internal, %1$s) IS 'internal: a step of graph_agg';
            CREATE OR REPLACE AGGREGATE minima.graph_agg(%1$s) (
                SFUNC = minima._graph_agg_add, STYPE = internal, SSPACE = 1048576,
                FINALFUNC = minima._graph_agg_finish, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
            );
            COMMENT ON AGGREGATE minima.graph_agg(%1$s) IS 'the graph of a group''s edges';
        $sql$, edge);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION minima._path_estimates(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_path_estimates' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_path_estimates', 'internal: tells the planner the cost and rows of a search of a stored graph');

-- The searches, for each way of giving the graph and each way of giving the vertices. All can take a query, which may call
-- anything, and so are PARALLEL UNSAFE.
DO $$
DECLARE
    directed constant text := 'directed boolean DEFAULT true';
    queries constant text := 'changes text DEFAULT NULL, points text DEFAULT NULL';
    options constant text := concat_ws(', ', directed, queries);
    inward constant text := 'inward boolean DEFAULT false';
    f record;
BEGIN
    FOR f IN
        WITH graphs (graph) AS (VALUES ('edges text'), ('graph minima.graph')),
        starts (start) AS (VALUES ('start_vid bigint'), ('start_vids bigint[]')),
        ends (vertices) AS (
            SELECT concat(start, ', ', "end") FROM starts, (VALUES ('end_vid bigint'), ('end_vids bigint[]')) AS e ("end")
            UNION ALL VALUES ('pairs text')
        ),
        functions (name, vertices, others, result, "rows") AS (
            SELECT 'shortest_path', vertices, options, 'path_step', 100 FROM ends
            UNION ALL
            SELECT 'path_cost', vertices, options, 'path_total', 1 FROM ends
            UNION ALL
            SELECT 'reachable', start,
                   concat_ws(', ', 'max_cost float8 DEFAULT NULL', directed, 'nearest_only boolean DEFAULT false', queries, inward),
                   'tree_node', 1000
            FROM starts
            UNION ALL
            SELECT 'reachable_edges', start, concat_ws(', ', 'max_cost float8', options, inward), 'edge_stretch', 1000 FROM starts
            UNION ALL VALUES
                ('path_via', 'vids bigint[]', options, 'via_step', 500),
                ('tour', 'vids bigint[]', concat_ws(', ', 'round_trip boolean DEFAULT true', options), 'tour_stop', 10),
                ('k_shortest_paths', 'start_vid bigint, end_vid bigint', concat_ws(', ', 'k int', options), 'alternative_step', 500),
                ('graph_components', NULL, 'strong boolean DEFAULT false, changes text DEFAULT NULL', 'vertex_component', 100000)
        )
        SELECT *, concat_ws(', ', graph, vertices, others) AS arguments FROM graphs, functions
    LOOP
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION minima.%1$I(%2$s) RETURNS SETOF minima.%3$I AS %4$L, %5$L '
            'LANGUAGE c STABLE PARALLEL UNSAFE COST %6$s ROWS %7$s %8$s',
            f.name, f.arguments, f.result, 'MODULE_PATHNAME', concat('minima_', f.name),
            CASE WHEN f.graph = 'edges text' THEN 1000000 ELSE 10000 END,
            f."rows" * CASE WHEN f.vertices ~ '_vids|pairs' THEN 100 ELSE 1 END,
            CASE WHEN f.graph <> 'edges text' THEN 'SUPPORT minima._path_estimates' END);
    END LOOP;
END $$;
CALL minima._publish('shortest_path', 'the steps of a shortest path from each start to each end');
CALL minima._publish('path_cost', 'the cost of a shortest path from each start to each end');
CALL minima._publish('reachable', 'the shortest-path tree of each start within max_cost');
CALL minima._publish('reachable_edges', 'the stretches of edges within max_cost of each start');
CALL minima._publish('path_via', 'the steps of a shortest route through some vertices, in their order');
CALL minima._publish('tour', 'the cheapest order in which to visit up to 22 vertices');
CALL minima._publish('k_shortest_paths', 'the steps of the k cheapest paths without loops');
CALL minima._publish('graph_components', 'each vertex with the smallest one of its connected component');
-- What a node needs for pg_minima_proxy, which is installed only where the calls start.

CREATE OR REPLACE FUNCTION minima._digest(query text) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_digest' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 1000000;
CALL minima._publish('_digest', 'internal: a digest of a query''s rows, in whatever order');

-- Being STABLE, it reads in the snapshot of the search that takes its result.
CREATE OR REPLACE FUNCTION minima._if_same_rows(query text, digest text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF minima._digest(query) <> digest THEN
        RAISE data_exception USING MESSAGE = format('the nodes do not have the same rows for %L', query),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;
    RETURN (query);
END $$;
CALL minima._publish('_if_same_rows', 'internal: the query, provided that its rows have this digest');

-- once: 0.1.0
CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

CREATE OR REPLACE FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    AS 'MODULE_PATHNAME', 'minima_segment_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
CALL minima._publish('segment_min', 'the first least element of each run of width elements, and its position');

CREATE OR REPLACE FUNCTION minima.broadcast_min(
    data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false
) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_broadcast_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('broadcast_min', 'each element replaced by its segment''s minimum, or by its excess over it');

CREATE OR REPLACE FUNCTION minima._deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_deserialize', 'internal: takes a parallel worker''s result');

CREATE OR REPLACE FUNCTION minima._elementwise_min_add(state internal, data bytea, element text) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_elementwise_min_add', 'internal: a step of elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_finish(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
CALL minima._publish('_elementwise_min_finish', 'internal: the result of elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_elementwise_min_serialize', 'internal: a parallel worker''s elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_elementwise_min_combine', 'internal: joins two results of elementwise_min');

CREATE OR REPLACE AGGREGATE minima.elementwise_min(data bytea, element text) (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.elementwise_min(bytea, text) IS 'the least element at each position of a group''s vectors';

CREATE OR REPLACE FUNCTION minima._arg_min_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
CALL minima._publish('_arg_min_add', 'internal: a step of arg_min');

CREATE OR REPLACE FUNCTION minima._arg_max_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_max_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
CALL minima._publish('_arg_max_add', 'internal: a step of arg_max');

CREATE OR REPLACE FUNCTION minima._arg_finish(internal, anyelement, anycompatible) RETURNS anyelement
    AS 'MODULE_PATHNAME', 'minima_arg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CALL minima._publish('_arg_finish', 'internal: the result of arg_min or arg_max');

CREATE OR REPLACE FUNCTION minima._arg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_arg_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_arg_serialize', 'internal: a parallel worker''s arg_min or arg_max');

CREATE OR REPLACE FUNCTION minima._arg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CALL minima._publish('_arg_combine', 'internal: joins two results of arg_min or arg_max');

CREATE OR REPLACE AGGREGATE minima.arg_min(key anyelement, value anycompatible) (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_min(anyelement, anycompatible) IS 'the key of the least value; of several, the smallest';

CREATE OR REPLACE AGGREGATE minima.arg_max(key anyelement, value anycompatible) (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_max(anyelement, anycompatible) IS 'the key of the greatest value; of several, the smallest';

-- once: 0.2.0
CREATE TYPE minima.series_window AS (start int, distance float8, nearest int);
CREATE TYPE minima.series_pair AS (rank int, start int, nearest int, distance float8);
CREATE TYPE minima.series_match AS (rank int, start int, distance float8);

-- They are restricted because they set last_run().
CREATE OR REPLACE FUNCTION minima.series_profile(
    series float8[], size int, against float8[] DEFAULT NULL, normalized boolean DEFAULT true
) RETURNS SETOF minima.series_window
    AS 'MODULE_PATHNAME', 'minima_series_profile' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 1000;
CALL minima._publish('series_profile', 'the nearest other window of each window of a series');

CREATE OR REPLACE FUNCTION minima.series_motifs(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    AS 'MODULE_PATHNAME', 'minima_series_motifs' LANGUAGE c IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;
CALL minima._publish('series_motifs', 'the k closest pairs of windows of a series');

CREATE OR REPLACE FUNCTION minima.series_discords(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    AS 'MODULE_PATHNAME', 'minima_series_discords' LANGUAGE c IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;
CALL minima._publish('series_discords', 'the k windows of a series that are farthest from their nearest');

CREATE OR REPLACE FUNCTION minima.series_matches(
    series float8[], pattern float8[], k int DEFAULT NULL, max_distance float8 DEFAULT NULL, normalized boolean DEFAULT true
) RETURNS SETOF minima.series_match
    AS 'MODULE_PATHNAME', 'minima_series_matches' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 10;
CALL minima._publish('series_matches', 'the occurrences of a pattern in a series, closest first');
-- once: 0.1.0
CREATE TYPE minima.slice_offsets AS (distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_pair AS (id_a bigint, id_b bigint, distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_neighbor AS (
    id_a bigint, id_b bigint, rank int, distance float8, offset_a int, offset_b int
);
CREATE TYPE minima.slice_matrix_row AS (id bigint, distances real[]);
CREATE TYPE minima.group_member AS (id bigint, group_id bigint);

-- once: 0.2.0
CREATE TYPE minima.slice_overlap AS (id_a bigint, id_b bigint, offset_a int, offset_b int, length int, distance float8);

CREATE OR REPLACE FUNCTION minima.slice_distance(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_slice_distance' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
CALL minima._publish('slice_distance', 'the mean difference a byte of the closest slices of a and b');

CREATE OR REPLACE FUNCTION minima.slice_match(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS minima.slice_offsets
    AS 'MODULE_PATHNAME', 'minima_slice_match' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
CALL minima._publish('slice_match', 'the distance and offsets of the closest slices of a and b');

CREATE OR REPLACE FUNCTION minima.slices_within(
    a bytea, b bytea, size int, shift int, max_distance float8,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_slices_within' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100
    SUPPORT minima._within_support;
CALL minima._publish('slices_within', 'whether a and b have slices within max_distance');

-- Functions that take a query are PARALLEL UNSAFE, since the query may call anything. Their cost keeps the planner from
-- repeating them in a loop, yet stays below jit_above_cost.

CREATE OR REPLACE FUNCTION minima.slice_neighbors(
    query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_neighbor
    AS 'MODULE_PATHNAME', 'minima_slice_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish('slice_neighbors', 'the k nearest vectors of each vector, by their closest slices');
CALL minima._publish_twin('slice_neighbors');

CREATE OR REPLACE FUNCTION minima.slice_groups(
    query text, size int, shift int, max_distance float8,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_slice_groups' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('slice_groups', 'the groups of vectors that pairs within max_distance connect');
CALL minima._publish_twin('slice_groups');

CREATE OR REPLACE FUNCTION minima.components(pairs text) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_components' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('components', 'the groups of ids that stored pairs connect');
CALL minima._publish_twin('components');

CREATE OR REPLACE FUNCTION minima._slice_pairs(
    query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_slice_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('slice_pairs', 'the closest slices of every pair of vectors within max_distance');
CALL minima._publish_twin('slice_pairs');

CREATE OR REPLACE FUNCTION minima._slice_overlaps(
    query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_overlap
    AS 'MODULE_PATHNAME', 'minima_slice_overlaps' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('slice_overlaps', 'where and for how long each pair of vectors is within max_distance');
CALL minima._publish_twin('slice_overlaps');

CREATE OR REPLACE FUNCTION minima._slice_matrix(
    query text, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_matrix_row
    AS 'MODULE_PATHNAME', 'minima_slice_matrix' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish_stream('slice_matrix', 'each vector''s slice distances to all greater ids, in id order');
CALL minima._publish_twin('slice_matrix');

CREATE OR REPLACE FUNCTION minima._closest_pair_add(state internal, id bigint, data bytea, size int, shift int)
    RETURNS internal AS 'MODULE_PATHNAME', 'minima_closest_pair_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_closest_pair_add', 'internal: a step of closest_pair');

-- Restricted because it sets last_run() in the process that it runs in.
CREATE OR REPLACE FUNCTION minima._closest_pair_finish(internal) RETURNS minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_closest_pair_finish' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000;
CALL minima._publish('_closest_pair_finish', 'internal: the result of closest_pair');

CREATE OR REPLACE AGGREGATE minima.closest_pair(id bigint, data bytea, size int, shift int) (
    SFUNC = minima._closest_pair_add, STYPE = internal, SSPACE = 65536,
    FINALFUNC = minima._closest_pair_finish, PARALLEL = RESTRICTED
);
COMMENT ON AGGREGATE minima.closest_pair(bigint, bytea, int, int) IS 'the two vectors of a group whose slices come closest';

-- once: 0.1.0
CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

CREATE OR REPLACE FUNCTION minima.cosine_similarity(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_similarity' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('cosine_similarity',
    'the cosine of the angle between two float vectors; 0 if either is all zeros');

CREATE OR REPLACE FUNCTION minima.cosine_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('cosine_distance', '1 minus the cosine similarity of two float vectors');

CREATE OR REPLACE FUNCTION minima.l2_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l2_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('l2_distance', 'the Euclidean distance of two float vectors');

CREATE OR REPLACE FUNCTION minima.l1_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l1_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('l1_distance', 'the sum of the absolute differences of two float vectors');

CREATE OR REPLACE FUNCTION minima.inner_product(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_inner_product' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('inner_product', 'the dot product of two float vectors');

-- slices.sql gives the reasons for the properties of functions that take a query.

CREATE OR REPLACE FUNCTION minima.vector_neighbors(
    query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL
) RETURNS SETOF minima.vector_neighbor
    AS 'MODULE_PATHNAME', 'minima_vector_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish('vector_neighbors', 'the exact k nearest float vectors or hashes of each one');
CALL minima._publish_twin('vector_neighbors');

CREATE OR REPLACE FUNCTION minima._vector_pairs(
    query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL
) RETURNS SETOF minima.vector_pair
    AS 'MODULE_PATHNAME', 'minima_vector_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('vector_pairs', 'every pair of float vectors or hashes within max_distance');
CALL minima._publish_twin('vector_pairs');

CREATE OR REPLACE FUNCTION minima.vector_groups(query text, max_distance float8, metric text DEFAULT 'cosine')
    RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_vector_groups' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('vector_groups', 'the groups of float vectors or hashes that pairs within max_distance connect');
CALL minima._publish_twin('vector_groups');

-- once: 0.1.0
CREATE TYPE minima.permutation AS (items int[], total float8, miss float8);
CREATE TYPE minima.triangle AS (id_a bigint, id_b bigint, id_c bigint, inside int);
CREATE TYPE minima.walk_share AS (sites int, probability float8);
CREATE TYPE minima.photon AS (
    photon bigint, status text, weight float8, start float8[], exit float8[], direction float8[], path float8[]
);

-- Those that take no query are restricted because they set last_run().

CREATE OR REPLACE FUNCTION minima.best_permutation(costs float8[], target float8 DEFAULT NULL) RETURNS minima.permutation
    AS 'MODULE_PATHNAME', 'minima_best_permutation' LANGUAGE c STABLE PARALLEL RESTRICTED COST 1000000;
CALL minima._publish('best_permutation',
    'of all ways to give each position an item, that whose sum is least or nearest the target');

CREATE OR REPLACE FUNCTION minima.best_triangle(query text) RETURNS minima.triangle
    AS 'MODULE_PATHNAME', 'minima_best_triangle' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 10000000;
CALL minima._publish('best_triangle', 'the triangle of three points that holds the most other points');

CREATE OR REPLACE FUNCTION minima.walk_range(steps int, p float8 DEFAULT 0.5) RETURNS SETOF minima.walk_share
    AS 'MODULE_PATHNAME', 'minima_walk_range' LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 1000000 ROWS 1000;
CALL minima._publish('walk_range', 'the distribution of the number of sites that a random walk visits');

CREATE OR REPLACE FUNCTION minima._photon_transport(scene jsonb, photons bigint, seed bigint DEFAULT 0)
    RETURNS SETOF minima.photon
    AS 'MODULE_PATHNAME', 'minima_photon_transport' LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 10000000 ROWS 10000;
CALL minima._publish_stream('photon_transport', 'follows photons through scattering shapes, by Monte Carlo');

-- A batch job's record is JSON in the comment on a policy of its table, a policy that restricts nothing. So it commits
-- with the rows, and is dumped, renamed and dropped with the table; only the owner can change it; a table made LIKE
-- this one does not take it; and writing it waits for no vacuum. Anyone can read comments, so queries are kept as
-- digests. docs/jobs.md lists the keys.

-- once: 0.1.0
CREATE TYPE minima._job_record AS (
    format int, arguments jsonb, input jsonb, parts int, done int4multirange, rows bigint,
    started timestamptz, finished timestamptz
);

-- Each part calls this three times, and obj_description() would be planned anew for each call.
CREATE OR REPLACE FUNCTION minima._job_of(target regclass) RETURNS minima._job_record LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT jsonb_populate_record(NULL::minima._job_record, description::jsonb)
            FROM pg_catalog.pg_policy AS policy
                 JOIN pg_catalog.pg_description ON (objoid, classoid) = (policy.oid, policy.tableoid)
            WHERE polrelid = target AND polname = 'minima_job');
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN NULL;  -- someone else's comment
END $$;
CALL minima._publish('_job_of', 'internal: the record of the batch job that fills a table, or NULL');

CREATE OR REPLACE FUNCTION minima._write_job(target regclass, job minima._job_record) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COMMENT ON POLICY minima_job ON %s IS %L', target, to_jsonb(job));
END $$;
CALL minima._publish('_write_job', 'internal: replaces the record of a batch job');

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
-- Queries count by their rows, not their text.
CREATE OR REPLACE FUNCTION minima._same_job(target regclass, wanted minima._job_record) RETURNS minima._job_record
    LANGUAGE plpgsql STABLE AS $$
DECLARE
    job minima._job_record := minima._job_of(target);
    anew text := 'To start anew, drop the table or name another target.';
    left_out CONSTANT jsonb := '{"seeded": false}';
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
    FROM jsonb_each_text(left_out || job.arguments || jsonb_build_object('parts', job.parts)) AS before
         JOIN jsonb_each_text(left_out || wanted.arguments
                              || jsonb_build_object('parts', coalesce(wanted.parts, job.parts))) AS now
         USING (key)
    WHERE key <> 'queries' AND before.value IS DISTINCT FROM now.value;
    IF changed IS NOT NULL THEN
        RAISE invalid_parameter_value USING HINT = 'Repeat the first call. ' || anew,
            MESSAGE = format('the arguments have changed since the batch job of %s began: %s', target, changed);
    END IF;

    SELECT string_agg(key, ' and ' ORDER BY key DESC) INTO changed
    FROM jsonb_each(wanted.input) WHERE value IS DISTINCT FROM job.input -> key;
    IF changed IS NOT NULL THEN
        RAISE data_exception USING
            MESSAGE = format('the rows of %s have changed since the batch job of %s began', changed, target),
            HINT = 'If rows were only added, leave them out of the query, as in WHERE id <= 100000. ' || anew;
    END IF;
    RETURN job;
END $$;
CALL minima._publish('_same_job', 'internal: checks that a call continues the batch job of its target');

-- A finished table is its owner's to edit, but an empty one must not pass for the answer. Being STABLE, this sees the
-- rows in the snapshot in which its caller read the record.
CREATE OR REPLACE FUNCTION minima._check_job_rows(target regclass, job minima._job_record) RETURNS void LANGUAGE plpgsql STABLE AS $$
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
CALL minima._publish('_check_job_rows', 'internal: checks that a table still holds what its batch job stored');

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
    relation := to_regclass(name);
    IF relation IS NOT NULL THEN
        job := minima._same_job(relation, wanted);
        PERFORM minima._check_job_rows(relation, minima._job_of(relation));
        IF job.finished IS NOT NULL AND job.arguments = wanted.arguments THEN
            RAISE NOTICE 'the batch job of % is finished; drop the table to run it again', name;
            RETURN;
        END IF;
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
