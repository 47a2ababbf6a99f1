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

-- Every function acts with its caller's privileges, so every role may use them.
GRANT USAGE ON SCHEMA minima TO PUBLIC;

CREATE FUNCTION minima._match_procedures_by_name()
    RETURNS event_trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_match_procedures_by_name';
COMMENT ON FUNCTION minima._match_procedures_by_name() IS 'internal: lets a dump of an earlier release grant and revoke the batch jobs';

CREATE EVENT TRIGGER minima_grants ON ddl_command_start WHEN TAG IN ('GRANT', 'REVOKE')
    EXECUTE FUNCTION minima._match_procedures_by_name();
CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

CREATE FUNCTION minima.devices()
    RETURNS SETOF minima.device_info VOLATILE PARALLEL SAFE COST 1000 ROWS 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_devices';
COMMENT ON FUNCTION minima.devices() IS 'the CPU and each GPU, or why there is no GPU';

CREATE FUNCTION minima.engine()
    RETURNS minima.engine_info VOLATILE PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_engine';
COMMENT ON FUNCTION minima.engine() IS 'the engine process, which this starts if need be';

CREATE FUNCTION minima.last_run()
    RETURNS minima.run_info VOLATILE PARALLEL RESTRICTED
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_last_run';
COMMENT ON FUNCTION minima.last_run() IS 'the device and times of this connection''s last table-level call';

CREATE FUNCTION minima.version()
    RETURNS text STABLE PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_version';
COMMENT ON FUNCTION minima.version() IS 'the release and build of the module, and so of any engine that answers it';

CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

-- Its type is frozen, so the cards come after the name of the device.
CREATE FUNCTION minima._activity()
    RETURNS SETOF minima.activity_info VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_activity';
COMMENT ON FUNCTION minima._activity() IS 'internal: read the views activity and card_activity';

CREATE OR REPLACE VIEW minima.activity AS
SELECT pid, operation, split_part(device, ' ', 1) AS device, state, done, total, started FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';

GRANT SELECT ON minima.activity TO PUBLIC;

CREATE OR REPLACE VIEW minima.card_activity AS
SELECT card::int, pid, operation, state, started FROM minima._activity(), string_to_table(split_part(device, ' ', 2), ',') AS card;
COMMENT ON VIEW minima.card_activity IS 'the calls on each GPU';

GRANT SELECT ON minima.card_activity TO PUBLIC;
-- The access method, and its operators for slices; classes.sql has the others. These two are internal: the planner
-- writes them in place of the calls that users write. The rows that it gives them as a _lookup bring their own columns;
-- see lookup.hpp. No plan uses that of float_ops, but PostgreSQL cannot take an operator out of a class.

CREATE TYPE minima._lookup AS (
    function text, value bytea, column_is_a boolean, nulls_first boolean,
    size int, shift int, max_distance float8, metric text, lags int4range, min_activity float8, seeded boolean
);
CREATE TYPE minima.index_info AS (index regclass, rows bigint, host_bytes bigint, gpu_bytes bigint);

CREATE FUNCTION minima._index_method(internal)
    RETURNS index_am_handler
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_index_method';
COMMENT ON FUNCTION minima._index_method(internal) IS 'internal: the callbacks of the access method';

CREATE FUNCTION minima._lookup_matches(data bytea, lookup minima._lookup)
    RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_lookup_matches';
COMMENT ON FUNCTION minima._lookup_matches(bytea,minima._lookup) IS 'internal: slices_within as an operator';

CREATE FUNCTION minima._lookup_distance(data bytea, lookup minima._lookup)
    RETURNS float8 IMMUTABLE STRICT PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_lookup_distance';
COMMENT ON FUNCTION minima._lookup_distance(bytea,minima._lookup) IS 'internal: slice_distance as an operator';

CREATE FUNCTION minima._within_support(internal)
    RETURNS internal IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_within_support';
COMMENT ON FUNCTION minima._within_support(internal) IS 'internal: tells the planner about the functions of two vectors';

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
COMMENT ON OPERATOR minima.<@~> (bytea, minima._lookup) IS 'internal: order by slice_distance';
COMMENT ON OPERATOR CLASS minima.byte_ops USING minima IS 'serves slices_within, shares_audio, slice_distance and hamming_distance';
COMMENT ON OPERATOR CLASS minima.float_ops USING minima IS 'serves the distances of float vectors';

CREATE FUNCTION minima._indexes()
    RETURNS SETOF minima.index_info VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_indexes';
COMMENT ON FUNCTION minima._indexes() IS 'internal: read the view indexes';

CREATE OR REPLACE VIEW minima.indexes AS SELECT * FROM minima._indexes();
COMMENT ON VIEW minima.indexes IS 'what the engine holds now of this database''s indexes';

GRANT SELECT ON minima.indexes TO PUBLIC;
CREATE FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32')
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_pack';
COMMENT ON FUNCTION minima.pack(double precision[],text) IS 'numbers as a bytea of little-endian integers or floats';

CREATE FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32')
    RETURNS float8[] IMMUTABLE STRICT PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_unpack';
COMMENT ON FUNCTION minima.unpack(bytea,text) IS 'the numbers in a bytea of little-endian integers or floats';

CREATE FUNCTION minima.to_bytes(items int[])
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_to_bytes';
COMMENT ON FUNCTION minima.to_bytes(integer[]) IS 'the bytes of a fingerprint or a hash, as a corpus query reads them';

CREATE FUNCTION minima.to_bytes(hash bigint)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_to_bytes';
COMMENT ON FUNCTION minima.to_bytes(bigint) IS 'the bytes of a fingerprint or a hash, as a corpus query reads them';

CREATE FUNCTION minima.to_bytes(bits varbit)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_to_bytes';
COMMENT ON FUNCTION minima.to_bytes(bit varying) IS 'the bytes of a fingerprint or a hash, as a corpus query reads them';

CREATE FUNCTION minima.chromaprint(output text)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_chromaprint';
COMMENT ON FUNCTION minima.chromaprint(text) IS 'the 4-byte items of the fingerprint that fpcalc printed for one file';

CREATE FUNCTION minima.hamming_distance(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(bytea,bytea) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(text,text) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a varbit, b varbit)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(bit varying,bit varying) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a bigint, b bigint)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(bigint,bigint) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a int, b int)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(integer,integer) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a int, b float8)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(integer,double precision) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima.hamming_distance(a float8, b int)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hamming_distance';
COMMENT ON FUNCTION minima.hamming_distance(double precision,integer) IS 'the number of bits in which two vectors of one length differ';

CREATE FUNCTION minima._id_type(query text)
    RETURNS regtype STABLE STRICT PARALLEL UNSAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_id_type';
COMMENT ON FUNCTION minima._id_type(text) IS 'internal: tells the client the type of a query''s first column, without running it';

CREATE TYPE minima.graph;

CREATE FUNCTION minima.graph_in(cstring)
    RETURNS minima.graph IMMUTABLE STRICT PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_in';
COMMENT ON FUNCTION minima.graph_in(cstring) IS 'reads and checks a graph''s text form';

CREATE FUNCTION minima.graph_out(minima.graph)
    RETURNS cstring IMMUTABLE STRICT PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_out';
COMMENT ON FUNCTION minima.graph_out(minima.graph) IS 'a graph''s text form: its binary form in base64';

CREATE FUNCTION minima.graph_recv(internal)
    RETURNS minima.graph IMMUTABLE STRICT PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_recv';
COMMENT ON FUNCTION minima.graph_recv(internal) IS 'reads and checks a graph''s binary form';

CREATE FUNCTION minima.graph_send(minima.graph)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_send';
COMMENT ON FUNCTION minima.graph_send(minima.graph) IS 'a graph''s binary form';

-- Stored uncompressed, so that reading the header fetches one chunk.
CREATE TYPE minima.graph (
    INPUT = minima.graph_in, OUTPUT = minima.graph_out, RECEIVE = minima.graph_recv, SEND = minima.graph_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external
);
COMMENT ON TYPE minima.graph IS 'a graph that the engine keeps prepared, by its digest';

CREATE TYPE minima.graph_size AS (vertices bigint, edges bigint, bytes bigint);
CREATE TYPE minima.path_step AS (
    seq int, path_seq int, start_vid bigint, end_vid bigint, node bigint, edge bigint, cost float8, agg_cost float8
);
CREATE TYPE minima.path_total AS (start_vid bigint, end_vid bigint, agg_cost float8);
CREATE TYPE minima.tree_node AS (
    seq bigint, depth bigint, start_vid bigint, pred bigint, node bigint, edge bigint, cost float8, agg_cost float8
);

CREATE TYPE minima.via_step AS (seq int, leg int, node bigint, edge bigint, cost float8, agg_cost float8);
CREATE TYPE minima.tour_stop AS (seq int, node bigint, cost float8, agg_cost float8);
CREATE TYPE minima.alternative_step AS (
    seq int, path_id int, path_seq int, node bigint, edge bigint, cost float8, agg_cost float8
);
CREATE TYPE minima.edge_stretch AS (start_vid bigint, edge bigint, from_fraction float8, to_fraction float8);
CREATE TYPE minima.vertex_component AS (node bigint, component bigint);

CREATE TYPE minima.cost_row AS (start_vid bigint, costs float8[], lengths float8[]);

CREATE FUNCTION minima._graph_equal(a minima.graph, b minima.graph)
    RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_equal';
COMMENT ON FUNCTION minima._graph_equal(minima.graph,minima.graph) IS 'internal: the operator =';

CREATE FUNCTION minima._graph_hash(graph minima.graph)
    RETURNS int IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_hash';
COMMENT ON FUNCTION minima._graph_hash(minima.graph) IS 'internal: the hash function of graph_ops';

-- Logical replication, DISTINCT and GROUP BY find a type's equality through its operator class.
CREATE OPERATOR minima.= (
    LEFTARG = minima.graph, RIGHTARG = minima.graph, FUNCTION = minima._graph_equal,
    COMMUTATOR = OPERATOR(minima.=), RESTRICT = eqsel, JOIN = eqjoinsel, HASHES
);
COMMENT ON OPERATOR minima.= (minima.graph, minima.graph) IS 'whether two graphs have the same vertices and edges';
CREATE OPERATOR CLASS minima.graph_ops DEFAULT FOR TYPE minima.graph USING hash AS
    OPERATOR 1 minima.=, FUNCTION 1 minima._graph_hash(minima.graph);

CREATE FUNCTION minima.graph_info(graph minima.graph)
    RETURNS minima.graph_size IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_info';
COMMENT ON FUNCTION minima.graph_info(minima.graph) IS 'the number of a graph''s vertices, edges and bytes';

CREATE FUNCTION minima._graph_agg_finish(internal)
    RETURNS minima.graph IMMUTABLE PARALLEL SAFE COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_agg_finish';
COMMENT ON FUNCTION minima._graph_agg_finish(internal) IS 'internal: the result of graph_agg';

CREATE FUNCTION minima.grid(map text, diagonal boolean DEFAULT false)
    RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_grid_of_text';
COMMENT ON FUNCTION minima.grid(text,boolean) IS 'the graph of a map: rows in which 0 is free, or a Moving AI map';

CREATE FUNCTION minima.grid(cells int[], diagonal boolean DEFAULT false)
    RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_grid_of_array';
COMMENT ON FUNCTION minima.grid(integer[],boolean) IS 'the graph of a map: rows in which 0 is free, or a Moving AI map';

CREATE FUNCTION minima.cost_grid(costs float8[], diagonal boolean DEFAULT false)
    RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cost_grid';
COMMENT ON FUNCTION minima.cost_grid(double precision[],boolean) IS 'the graph of a raster of costs, in which NULL is a wall';

-- Another version of METIS may give another order.
CREATE FUNCTION minima.contract(graph minima.graph)
    RETURNS minima.graph STABLE STRICT PARALLEL RESTRICTED COST 1000000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_contract';
COMMENT ON FUNCTION minima.contract(minima.graph) IS 'the same graph with an order of contraction, for much faster routes and matrices';

CREATE FUNCTION minima.with_turns(graph minima.graph, restrictions text, u_turn_cost float8 DEFAULT 'Infinity')
    RETURNS minima.graph
    STABLE STRICT PARALLEL UNSAFE COST 100000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_with_turns';
COMMENT ON FUNCTION minima.with_turns(minima.graph,text,double precision) IS 'the same graph with banned or costly turns';

CREATE FUNCTION minima.grid_svg(map text, nodes bigint[])
    RETURNS text IMMUTABLE STRICT PARALLEL SAFE COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_grid_svg';
COMMENT ON FUNCTION minima.grid_svg(text,bigint[]) IS 'a picture of a map with a route on it';

CREATE FUNCTION minima._graph_agg_add(state internal, id bigint, source bigint, target bigint, cost float8)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_agg_add';
COMMENT ON FUNCTION minima._graph_agg_add(internal,bigint,bigint,bigint,double precision) IS 'internal: a step of graph_agg';

CREATE FUNCTION minima._graph_agg_add(state internal, id bigint, source bigint, target bigint, cost float8, reverse_cost float8)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_agg_add';
COMMENT ON FUNCTION minima._graph_agg_add(internal,bigint,bigint,bigint,double precision,double precision) IS 'internal: a step of graph_agg';

-- Its state is outside work_mem's accounts; SSPACE keeps the planner from holding many at once.
CREATE AGGREGATE minima.graph_agg(id bigint, source bigint, target bigint, cost float8)
    (
    SFUNC = minima._graph_agg_add, STYPE = internal, SSPACE = 1048576,
    FINALFUNC = minima._graph_agg_finish, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.graph_agg(bigint,bigint,bigint,double precision) IS 'the graph of a group''s edges';

CREATE AGGREGATE minima.graph_agg(id bigint, source bigint, target bigint, cost float8, reverse_cost float8)
    (
    SFUNC = minima._graph_agg_add, STYPE = internal, SSPACE = 1048576,
    FINALFUNC = minima._graph_agg_finish, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.graph_agg(bigint,bigint,bigint,double precision,double precision) IS 'the graph of a group''s edges';

CREATE TYPE minima.edge_row AS (id bigint, source bigint, target bigint, cost float8, reverse_cost float8);
CREATE OPERATOR CLASS minima.edge_ops DEFAULT FOR TYPE minima.edge_row USING minima AS STORAGE minima.edge_row;
COMMENT ON OPERATOR CLASS minima.edge_ops USING minima IS 'serves the edge queries of a table of roads';

-- Not STRICT, since a row with NULL must reach the index.
CREATE FUNCTION minima.edge(id bigint, source bigint, target bigint, cost float8, reverse_cost float8 DEFAULT -1)
    RETURNS minima.edge_row IMMUTABLE PARALLEL SAFE LANGUAGE sql
    RETURN ROW(id, source, target, cost, reverse_cost)::minima.edge_row;
COMMENT ON FUNCTION minima.edge(bigint,bigint,bigint,double precision,double precision) IS 'a row of a table of roads, for CREATE INDEX ... USING minima';

CREATE FUNCTION minima._digest(query text)
    RETURNS text STABLE STRICT PARALLEL UNSAFE COST 1000000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_digest';
COMMENT ON FUNCTION minima._digest(text) IS 'internal: a digest of an edge query''s rows, for the nodes of a proxy';

CREATE FUNCTION minima._path_estimates(internal)
    RETURNS internal IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_estimates';
COMMENT ON FUNCTION minima._path_estimates(internal) IS 'internal: tells the planner the rows of a search of a graph';

CREATE FUNCTION minima.shortest_path(
    edges text, start_vid bigint, end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(text,bigint,bigint,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    edges text, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(text,bigint[],bigint,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    edges text, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(text,bigint,bigint[],boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(text,bigint[],bigint[],boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    edges text, pairs text, directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(text,text,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    graph minima.graph, start_vid bigint, end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(minima.graph,bigint,bigint,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    graph minima.graph, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(minima.graph,bigint[],bigint,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    graph minima.graph, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(minima.graph,bigint,bigint[],boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(minima.graph,bigint[],bigint[],boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.shortest_path(
    graph minima.graph, pairs text, directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shortest_path';
COMMENT ON FUNCTION minima.shortest_path(minima.graph,text,boolean,text,text) IS 'the steps of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    edges text, start_vid bigint, end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(text,bigint,bigint,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    edges text, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(text,bigint[],bigint,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    edges text, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(text,bigint,bigint[],boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(text,bigint[],bigint[],boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    edges text, pairs text, directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(text,text,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    graph minima.graph, start_vid bigint, end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(minima.graph,bigint,bigint,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    graph minima.graph, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(minima.graph,bigint[],bigint,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    graph minima.graph, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(minima.graph,bigint,bigint[],boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(minima.graph,bigint[],bigint[],boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima.path_cost(
    graph minima.graph, pairs text, directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_cost';
COMMENT ON FUNCTION minima.path_cost(minima.graph,text,boolean,text,text) IS 'the cost of a shortest path from each start to each end';

CREATE FUNCTION minima._cost_matrix(
    edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, lengths text DEFAULT NULL
)
    RETURNS SETOF minima.cost_row STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cost_matrix';
COMMENT ON FUNCTION minima._cost_matrix(text,bigint[],bigint[],boolean,text,text,text) IS 'internal: call cost_matrix';

CREATE FUNCTION minima.cost_matrix(
    edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, lengths text DEFAULT NULL
)
    RETURNS SETOF minima.cost_row STABLE PARALLEL UNSAFE COST 1000000 ROWS 1
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._cost_matrix($1, $2, $3, $4, $5, $6, $7) AS r) AS s';
COMMENT ON FUNCTION minima.cost_matrix(text,bigint[],bigint[],boolean,text,text,text) IS 'a row for each start, with the cost of a shortest path to each end, and its length';

CREATE FUNCTION minima._cost_matrix(
    graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, lengths text DEFAULT NULL
)
    RETURNS SETOF minima.cost_row STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cost_matrix';
COMMENT ON FUNCTION minima._cost_matrix(minima.graph,bigint[],bigint[],boolean,text,text,text) IS 'internal: call cost_matrix';

CREATE FUNCTION minima.cost_matrix(
    graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, lengths text DEFAULT NULL
)
    RETURNS SETOF minima.cost_row STABLE PARALLEL UNSAFE COST 10000 ROWS 1
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._cost_matrix($1, $2, $3, $4, $5, $6, $7) AS r) AS s';
COMMENT ON FUNCTION minima.cost_matrix(minima.graph,bigint[],bigint[],boolean,text,text,text) IS 'a row for each start, with the cost of a shortest path to each end, and its length';

CREATE FUNCTION minima.reachable(
    edges text, start_vid bigint, max_cost float8 DEFAULT NULL, directed boolean DEFAULT true,
    nearest_only boolean DEFAULT false, changes text DEFAULT NULL, points text DEFAULT NULL,
    inward boolean DEFAULT false
)
    RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable';
COMMENT ON FUNCTION minima.reachable(text,bigint,double precision,boolean,boolean,text,text,boolean) IS 'the shortest-path tree of each start within max_cost';

CREATE FUNCTION minima.reachable(
    edges text, start_vids bigint[], max_cost float8 DEFAULT NULL, directed boolean DEFAULT true,
    nearest_only boolean DEFAULT false, changes text DEFAULT NULL, points text DEFAULT NULL,
    inward boolean DEFAULT false
)
    RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable';
COMMENT ON FUNCTION minima.reachable(text,bigint[],double precision,boolean,boolean,text,text,boolean) IS 'the shortest-path tree of each start within max_cost';

CREATE FUNCTION minima.reachable(
    graph minima.graph, start_vid bigint, max_cost float8 DEFAULT NULL, directed boolean DEFAULT true,
    nearest_only boolean DEFAULT false, changes text DEFAULT NULL, points text DEFAULT NULL,
    inward boolean DEFAULT false
)
    RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable';
COMMENT ON FUNCTION minima.reachable(minima.graph,bigint,double precision,boolean,boolean,text,text,boolean) IS 'the shortest-path tree of each start within max_cost';

CREATE FUNCTION minima.reachable(
    graph minima.graph, start_vids bigint[], max_cost float8 DEFAULT NULL, directed boolean DEFAULT true,
    nearest_only boolean DEFAULT false, changes text DEFAULT NULL, points text DEFAULT NULL,
    inward boolean DEFAULT false
)
    RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable';
COMMENT ON FUNCTION minima.reachable(minima.graph,bigint[],double precision,boolean,boolean,text,text,boolean) IS 'the shortest-path tree of each start within max_cost';

CREATE FUNCTION minima.reachable_edges(
    edges text, start_vid bigint, max_cost float8, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, inward boolean DEFAULT false
)
    RETURNS SETOF minima.edge_stretch STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable_edges';
COMMENT ON FUNCTION minima.reachable_edges(text,bigint,double precision,boolean,text,text,boolean) IS 'the stretches of edges within max_cost of each start';

CREATE FUNCTION minima.reachable_edges(
    edges text, start_vids bigint[], max_cost float8, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, inward boolean DEFAULT false
)
    RETURNS SETOF minima.edge_stretch STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable_edges';
COMMENT ON FUNCTION minima.reachable_edges(text,bigint[],double precision,boolean,text,text,boolean) IS 'the stretches of edges within max_cost of each start';

CREATE FUNCTION minima.reachable_edges(
    graph minima.graph, start_vid bigint, max_cost float8, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, inward boolean DEFAULT false
)
    RETURNS SETOF minima.edge_stretch STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable_edges';
COMMENT ON FUNCTION minima.reachable_edges(minima.graph,bigint,double precision,boolean,text,text,boolean) IS 'the stretches of edges within max_cost of each start';

CREATE FUNCTION minima.reachable_edges(
    graph minima.graph, start_vids bigint[], max_cost float8, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, inward boolean DEFAULT false
)
    RETURNS SETOF minima.edge_stretch STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_reachable_edges';
COMMENT ON FUNCTION minima.reachable_edges(minima.graph,bigint[],double precision,boolean,text,text,boolean) IS 'the stretches of edges within max_cost of each start';

CREATE FUNCTION minima.path_via(
    edges text, vids bigint[], directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.via_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_via';
COMMENT ON FUNCTION minima.path_via(text,bigint[],boolean,text,text) IS 'the steps of a shortest route through some vertices, in their order';

CREATE FUNCTION minima.path_via(
    graph minima.graph, vids bigint[], directed boolean DEFAULT true, changes text DEFAULT NULL,
    points text DEFAULT NULL
)
    RETURNS SETOF minima.via_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_path_via';
COMMENT ON FUNCTION minima.path_via(minima.graph,bigint[],boolean,text,text) IS 'the steps of a shortest route through some vertices, in their order';

CREATE FUNCTION minima.tour(
    edges text, vids bigint[], round_trip boolean DEFAULT true, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.tour_stop STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_tour';
COMMENT ON FUNCTION minima.tour(text,bigint[],boolean,boolean,text,text) IS 'the cheapest order in which to visit up to 22 vertices';

CREATE FUNCTION minima.tour(
    graph minima.graph, vids bigint[], round_trip boolean DEFAULT true, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.tour_stop STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_tour';
COMMENT ON FUNCTION minima.tour(minima.graph,bigint[],boolean,boolean,text,text) IS 'the cheapest order in which to visit up to 22 vertices';

CREATE FUNCTION minima.short_tour(
    edges text, vids bigint[], round_trip boolean DEFAULT true, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, end_vid bigint DEFAULT NULL
)
    RETURNS SETOF minima.tour_stop STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_short_tour';
COMMENT ON FUNCTION minima.short_tour(text,bigint[],boolean,boolean,text,text,bigint) IS 'a short order in which to visit up to 2,000 vertices';

CREATE FUNCTION minima.short_tour(
    graph minima.graph, vids bigint[], round_trip boolean DEFAULT true, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL, end_vid bigint DEFAULT NULL
)
    RETURNS SETOF minima.tour_stop STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 1
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_short_tour';
COMMENT ON FUNCTION minima.short_tour(minima.graph,bigint[],boolean,boolean,text,text,bigint) IS 'a short order in which to visit up to 2,000 vertices';

CREATE FUNCTION minima.k_shortest_paths(
    edges text, start_vid bigint, end_vid bigint, k int, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.alternative_step STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 500
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_k_shortest_paths';
COMMENT ON FUNCTION minima.k_shortest_paths(text,bigint,bigint,integer,boolean,text,text) IS 'the steps of the k cheapest paths without loops';

CREATE FUNCTION minima.k_shortest_paths(
    graph minima.graph, start_vid bigint, end_vid bigint, k int, directed boolean DEFAULT true,
    changes text DEFAULT NULL, points text DEFAULT NULL
)
    RETURNS SETOF minima.alternative_step STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 500
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_k_shortest_paths';
COMMENT ON FUNCTION minima.k_shortest_paths(minima.graph,bigint,bigint,integer,boolean,text,text) IS 'the steps of the k cheapest paths without loops';

CREATE FUNCTION minima.graph_components(edges text, strong boolean DEFAULT false, changes text DEFAULT NULL)
    RETURNS SETOF minima.vertex_component STABLE PARALLEL UNSAFE COST 1000000 SUPPORT minima._path_estimates ROWS 100000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_components';
COMMENT ON FUNCTION minima.graph_components(text,boolean,text) IS 'each vertex with the smallest one of its connected component';

CREATE FUNCTION minima.graph_components(graph minima.graph, strong boolean DEFAULT false, changes text DEFAULT NULL)
    RETURNS SETOF minima.vertex_component STABLE PARALLEL UNSAFE COST 10000 SUPPORT minima._path_estimates ROWS 100000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_graph_components';
COMMENT ON FUNCTION minima.graph_components(minima.graph,boolean,text) IS 'each vertex with the smallest one of its connected component';

CREATE FUNCTION minima._shortest_path_4(edges text, start_vid bigint, end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(text,bigint,bigint,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(edges text, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(text,bigint[],bigint,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(edges text, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(text,bigint,bigint[],boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(text,bigint[],bigint[],boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_3(edges text, pairs text, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 1000000 ROWS 100000 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3); END;
COMMENT ON FUNCTION minima._shortest_path_3(text,text,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(graph minima.graph, start_vid bigint, end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(minima.graph,bigint,bigint,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(graph minima.graph, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(minima.graph,bigint[],bigint,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(graph minima.graph, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(minima.graph,bigint,bigint[],boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_4(graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 ROWS 100 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._shortest_path_4(minima.graph,bigint[],bigint[],boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._shortest_path_3(graph minima.graph, pairs text, directed boolean DEFAULT true) RETURNS SETOF minima.path_step STABLE PARALLEL UNSAFE COST 10000 ROWS 100000 BEGIN ATOMIC SELECT * FROM minima.shortest_path($1, $2, $3); END;
COMMENT ON FUNCTION minima._shortest_path_3(minima.graph,text,boolean) IS 'internal: an earlier shortest_path';

CREATE FUNCTION minima._path_cost_4(edges text, start_vid bigint, end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(text,bigint,bigint,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(edges text, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(text,bigint[],bigint,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(edges text, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(text,bigint,bigint[],boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(edges text, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(text,bigint[],bigint[],boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_3(edges text, pairs text, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 1000000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3); END;
COMMENT ON FUNCTION minima._path_cost_3(text,text,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(graph minima.graph, start_vid bigint, end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(minima.graph,bigint,bigint,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(graph minima.graph, start_vids bigint[], end_vid bigint, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(minima.graph,bigint[],bigint,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(graph minima.graph, start_vid bigint, end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(minima.graph,bigint,bigint[],boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_4(graph minima.graph, start_vids bigint[], end_vids bigint[], directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 ROWS 1 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3, $4); END;
COMMENT ON FUNCTION minima._path_cost_4(minima.graph,bigint[],bigint[],boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._path_cost_3(graph minima.graph, pairs text, directed boolean DEFAULT true) RETURNS SETOF minima.path_total STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.path_cost($1, $2, $3); END;
COMMENT ON FUNCTION minima._path_cost_3(minima.graph,text,boolean) IS 'internal: an earlier path_cost';

CREATE FUNCTION minima._reachable_5(edges text, start_vid bigint, max_cost float8 DEFAULT NULL, directed boolean DEFAULT true, nearest_only boolean DEFAULT false) RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 1000000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.reachable($1, $2, $3, $4, $5); END;
COMMENT ON FUNCTION minima._reachable_5(text,bigint,double precision,boolean,boolean) IS 'internal: an earlier reachable';

CREATE FUNCTION minima._reachable_5(edges text, start_vids bigint[], max_cost float8 DEFAULT NULL, directed boolean DEFAULT true, nearest_only boolean DEFAULT false) RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 1000000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.reachable($1, $2, $3, $4, $5); END;
COMMENT ON FUNCTION minima._reachable_5(text,bigint[],double precision,boolean,boolean) IS 'internal: an earlier reachable';

CREATE FUNCTION minima._reachable_5(graph minima.graph, start_vid bigint, max_cost float8 DEFAULT NULL, directed boolean DEFAULT true, nearest_only boolean DEFAULT false) RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.reachable($1, $2, $3, $4, $5); END;
COMMENT ON FUNCTION minima._reachable_5(minima.graph,bigint,double precision,boolean,boolean) IS 'internal: an earlier reachable';

CREATE FUNCTION minima._reachable_5(graph minima.graph, start_vids bigint[], max_cost float8 DEFAULT NULL, directed boolean DEFAULT true, nearest_only boolean DEFAULT false) RETURNS SETOF minima.tree_node STABLE PARALLEL UNSAFE COST 10000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.reachable($1, $2, $3, $4, $5); END;
COMMENT ON FUNCTION minima._reachable_5(minima.graph,bigint[],double precision,boolean,boolean) IS 'internal: an earlier reachable';

CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

CREATE FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_segment_min';
COMMENT ON FUNCTION minima.segment_min(bytea,integer,text) IS 'the first least element of each run of width elements, and its position';

CREATE FUNCTION minima.broadcast_min(data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false)
    RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_broadcast_min';
COMMENT ON FUNCTION minima.broadcast_min(bytea,integer,text,boolean) IS 'each element replaced by its segment''s minimum, or by its excess over it';

CREATE FUNCTION minima._deserialize(bytea, internal)
    RETURNS internal IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_deserialize';
COMMENT ON FUNCTION minima._deserialize(bytea,internal) IS 'internal: takes a parallel worker''s result';

CREATE FUNCTION minima._elementwise_min_add(state internal, data bytea, element text)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_elementwise_min_add';
COMMENT ON FUNCTION minima._elementwise_min_add(internal,bytea,text) IS 'internal: a step of elementwise_min';

CREATE FUNCTION minima._elementwise_min_finish(internal)
    RETURNS bytea IMMUTABLE PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_elementwise_min_finish';
COMMENT ON FUNCTION minima._elementwise_min_finish(internal) IS 'internal: the result of elementwise_min';

CREATE FUNCTION minima._elementwise_min_serialize(internal)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 100
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_elementwise_min_serialize';
COMMENT ON FUNCTION minima._elementwise_min_serialize(internal) IS 'internal: a parallel worker''s elementwise_min';

CREATE FUNCTION minima._elementwise_min_combine(internal, internal)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_elementwise_min_combine';
COMMENT ON FUNCTION minima._elementwise_min_combine(internal,internal) IS 'internal: joins two results of elementwise_min';

CREATE AGGREGATE minima.elementwise_min(data bytea, element text)
    (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.elementwise_min(bytea,text) IS 'the least element at each position of a group''s vectors';

CREATE FUNCTION minima._arg_min_add(internal, anyelement, anycompatible)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_arg_min_add';
COMMENT ON FUNCTION minima._arg_min_add(internal,anyelement,anycompatible) IS 'internal: a step of arg_min';

CREATE FUNCTION minima._arg_max_add(internal, anyelement, anycompatible)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 2
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_arg_max_add';
COMMENT ON FUNCTION minima._arg_max_add(internal,anyelement,anycompatible) IS 'internal: a step of arg_max';

CREATE FUNCTION minima._arg_finish(internal, anyelement, anycompatible)
    RETURNS anyelement IMMUTABLE PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_arg_finish';
COMMENT ON FUNCTION minima._arg_finish(internal,anyelement,anycompatible) IS 'internal: the result of arg_min or arg_max';

CREATE FUNCTION minima._arg_serialize(internal)
    RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_arg_serialize';
COMMENT ON FUNCTION minima._arg_serialize(internal) IS 'internal: a parallel worker''s arg_min or arg_max';

CREATE FUNCTION minima._arg_combine(internal, internal)
    RETURNS internal IMMUTABLE PARALLEL SAFE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_arg_combine';
COMMENT ON FUNCTION minima._arg_combine(internal,internal) IS 'internal: joins two results of arg_min or arg_max';

CREATE AGGREGATE minima.arg_min(key anyelement, value anycompatible)
    (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_min(anyelement,anycompatible) IS 'the key of the least value; of several, the smallest';

CREATE AGGREGATE minima.arg_max(key anyelement, value anycompatible)
    (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_max(anyelement,anycompatible) IS 'the key of the greatest value; of several, the smallest';

CREATE TYPE minima.series_window AS (start int, distance float8, nearest int);
CREATE TYPE minima.series_pair AS (rank int, start int, nearest int, distance float8);
CREATE TYPE minima.series_match AS (rank int, start int, distance float8);

-- They are restricted because they set last_run().
CREATE FUNCTION minima.series_profile(series float8[], size int, against float8[] DEFAULT NULL, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_window
    IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_profile';
COMMENT ON FUNCTION minima.series_profile(double precision[],integer,double precision[],boolean) IS 'the nearest other window of each window of a series';

CREATE FUNCTION minima.series_motifs(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_motifs';
COMMENT ON FUNCTION minima.series_motifs(double precision[],integer,integer,boolean) IS 'the k closest pairs of windows of a series';

CREATE FUNCTION minima.series_discords(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_discords';
COMMENT ON FUNCTION minima.series_discords(double precision[],integer,integer,boolean) IS 'the k windows of a series that are farthest from their nearest';

CREATE FUNCTION minima.series_matches(
    series float8[], pattern float8[], k int DEFAULT NULL, max_distance float8 DEFAULT NULL,
    normalized boolean DEFAULT true
)
    RETURNS SETOF minima.series_match
    IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_matches';
COMMENT ON FUNCTION minima.series_matches(double precision[],double precision[],integer,double precision,boolean) IS 'the occurrences of a pattern in a series, closest first';

CREATE FUNCTION minima._series_agg_finish(internal)
    RETURNS float8[] IMMUTABLE PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_agg_finish';
COMMENT ON FUNCTION minima._series_agg_finish(internal) IS 'internal: the result of series_agg';

CREATE FUNCTION minima._series_agg_add(state internal, ts timestamptz, value float8, step interval)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_agg_add(internal,timestamp with time zone,double precision,interval) IS 'internal: a step of series_agg';

CREATE FUNCTION minima._series_agg_add(state internal, ts timestamp, value float8, step interval)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_agg_add(internal,timestamp without time zone,double precision,interval) IS 'internal: a step of series_agg';

CREATE FUNCTION minima._series_agg_add(state internal, ts bigint, value float8, step bigint)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_agg_add(internal,bigint,double precision,bigint) IS 'internal: a step of series_agg';

CREATE AGGREGATE minima.series_agg(ts timestamptz, value float8, step interval)
    (
    SFUNC = minima._series_agg_add, STYPE = internal, FINALFUNC = minima._series_agg_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_agg(timestamp with time zone,double precision,interval) IS 'the mean of the readings at each tick of a regular clock, and NULL where there is none';

CREATE AGGREGATE minima.series_agg(ts timestamp, value float8, step interval)
    (
    SFUNC = minima._series_agg_add, STYPE = internal, FINALFUNC = minima._series_agg_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_agg(timestamp without time zone,double precision,interval) IS 'the mean of the readings at each tick of a regular clock, and NULL where there is none';

CREATE AGGREGATE minima.series_agg(ts bigint, value float8, step bigint)
    (
    SFUNC = minima._series_agg_add, STYPE = internal, FINALFUNC = minima._series_agg_finish, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_agg(bigint,double precision,bigint) IS 'the mean of the readings at each tick of a regular clock, and NULL where there is none';

CREATE FUNCTION minima._series_times_add(state internal, ts timestamptz, step interval)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_times_add(internal,timestamp with time zone,interval) IS 'internal: a step of series_times';

CREATE FUNCTION minima._series_times_add(state internal, ts timestamp, step interval)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_times_add(internal,timestamp without time zone,interval) IS 'internal: a step of series_times';

CREATE FUNCTION minima._series_times_add(state internal, ts bigint, step bigint)
    RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_add';
COMMENT ON FUNCTION minima._series_times_add(internal,bigint,bigint) IS 'internal: a step of series_times';

CREATE FUNCTION minima._series_times_finish(internal, timestamptz, interval)
    RETURNS timestamptz[] IMMUTABLE PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_times_finish';
COMMENT ON FUNCTION minima._series_times_finish(internal,timestamp with time zone,interval) IS 'internal: the result of series_times';

CREATE FUNCTION minima._series_times_finish(internal, timestamp, interval)
    RETURNS timestamp[] IMMUTABLE PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_times_finish';
COMMENT ON FUNCTION minima._series_times_finish(internal,timestamp without time zone,interval) IS 'internal: the result of series_times';

CREATE FUNCTION minima._series_times_finish(internal, bigint, bigint)
    RETURNS bigint[] IMMUTABLE PARALLEL SAFE COST 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_series_times_finish';
COMMENT ON FUNCTION minima._series_times_finish(internal,bigint,bigint) IS 'internal: the result of series_times';

CREATE AGGREGATE minima.series_times(ts timestamptz, step interval)
    (
    SFUNC = minima._series_times_add, STYPE = internal, FINALFUNC = minima._series_times_finish, FINALFUNC_EXTRA,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_times(timestamp with time zone,interval) IS 'the ticks of series_agg for the same rows';

CREATE AGGREGATE minima.series_times(ts timestamp, step interval)
    (
    SFUNC = minima._series_times_add, STYPE = internal, FINALFUNC = minima._series_times_finish, FINALFUNC_EXTRA,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_times(timestamp without time zone,interval) IS 'the ticks of series_agg for the same rows';

CREATE AGGREGATE minima.series_times(ts bigint, step bigint)
    (
    SFUNC = minima._series_times_add, STYPE = internal, FINALFUNC = minima._series_times_finish, FINALFUNC_EXTRA,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.series_times(bigint,bigint) IS 'the ticks of series_agg for the same rows';

CREATE TYPE minima.slice_offsets AS (distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_pair AS (id_a bigint, id_b bigint, distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_neighbor AS (
    id_a bigint, id_b bigint, rank int, distance float8, offset_a int, offset_b int
);
CREATE TYPE minima.slice_matrix_row AS (id bigint, distances real[]);
CREATE TYPE minima.group_member AS (id bigint, group_id bigint);

CREATE TYPE minima.slice_overlap AS (id_a bigint, id_b bigint, offset_a int, offset_b int, length int, distance float8);

CREATE FUNCTION minima.slice_distance(
    a bytea, b bytea, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS float8 IMMUTABLE PARALLEL SAFE COST 100 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_distance';
COMMENT ON FUNCTION minima.slice_distance(bytea,bytea,integer,integer,text,int4range,double precision,boolean) IS 'the mean difference a byte of the closest slices of a and b';

CREATE FUNCTION minima.slice_match(
    a bytea, b bytea, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS minima.slice_offsets IMMUTABLE PARALLEL SAFE COST 100 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_match';
COMMENT ON FUNCTION minima.slice_match(bytea,bytea,integer,integer,text,int4range,double precision,boolean) IS 'the distance and offsets of the closest slices of a and b';

CREATE FUNCTION minima.slices_within(
    a bytea, b bytea, size int, shift int, max_distance float8, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS boolean IMMUTABLE PARALLEL SAFE COST 100 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slices_within';
COMMENT ON FUNCTION minima.slices_within(bytea,bytea,integer,integer,double precision,text,int4range,double precision,boolean) IS 'whether a and b have slices within max_distance';

CREATE FUNCTION minima.shares_audio(
    a bytea, b bytea, seconds float8 DEFAULT 10, max_distance float8 DEFAULT 1,
    seeded boolean DEFAULT false
)
    RETURNS boolean STRICT IMMUTABLE PARALLEL SAFE COST 100 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_shares_audio';
COMMENT ON FUNCTION minima.shares_audio(bytea,bytea,double precision,double precision,boolean) IS 'whether two Chromaprint fingerprints have that many seconds of sound in common';

CREATE FUNCTION minima._slice_pairs(
    query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_pair STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_pairs';
COMMENT ON FUNCTION minima._slice_pairs(text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'internal: call slice_pairs';

CREATE FUNCTION minima.slice_pairs(
    query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_pair STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_pairs($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) AS r) AS s';
COMMENT ON FUNCTION minima.slice_pairs(text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'the closest slices of every pair of vectors within max_distance';

CREATE FUNCTION minima._slice_pairs_by(
    key anyelement, query text, size int, shift int, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8, offset_a int, offset_b int) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_pairs';
COMMENT ON FUNCTION minima._slice_pairs_by(anyelement,text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'internal: call slice_pairs_by';

CREATE FUNCTION minima.slice_pairs_by(
    key anyelement, query text, size int, shift int, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8, offset_a int, offset_b int) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_pairs_by($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) AS r) AS s';
COMMENT ON FUNCTION minima.slice_pairs_by(anyelement,text,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'slice_pairs for ids of the type of key';

CREATE FUNCTION minima.slice_neighbors(
    query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_neighbor STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_neighbors';
COMMENT ON FUNCTION minima.slice_neighbors(text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'the k nearest vectors of each vector, by their closest slices';

CREATE FUNCTION minima.slice_neighbors_by(
    key anyelement, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8, offset_a int, offset_b int) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_neighbors';
COMMENT ON FUNCTION minima.slice_neighbors_by(anyelement,text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision,boolean) IS 'slice_neighbors for ids of the type of key';

CREATE FUNCTION minima.slice_groups(
    query text, size int, shift int, max_distance float8, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.group_member STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_groups';
COMMENT ON FUNCTION minima.slice_groups(text,integer,integer,double precision,text,int4range,double precision,boolean) IS 'the groups of vectors that pairs within max_distance connect';

CREATE FUNCTION minima.slice_groups_by(
    key anyelement, query text, size int, shift int, max_distance float8, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id anyelement, group_id anyelement) STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_groups';
COMMENT ON FUNCTION minima.slice_groups_by(anyelement,text,integer,integer,double precision,text,int4range,double precision,boolean) IS 'slice_groups for ids of the type of key';

CREATE FUNCTION minima._slice_overlaps(
    query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_overlap STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_overlaps';
COMMENT ON FUNCTION minima._slice_overlaps(text,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'internal: call slice_overlaps';

CREATE FUNCTION minima.slice_overlaps(
    query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_overlap STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_overlaps($1, $2, $3, $4, $5, $6, $7, $8, $9) AS r) AS s';
COMMENT ON FUNCTION minima.slice_overlaps(text,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'where and for how long each pair of vectors is within max_distance';

CREATE FUNCTION minima._slice_overlaps_by(
    key anyelement, query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, offset_a int, offset_b int, length int, distance float8) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_overlaps';
COMMENT ON FUNCTION minima._slice_overlaps_by(anyelement,text,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'internal: call slice_overlaps_by';

CREATE FUNCTION minima.slice_overlaps_by(
    key anyelement, query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0,
    seeded boolean DEFAULT false
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, offset_a int, offset_b int, length int, distance float8) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_overlaps_by($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) AS r) AS s';
COMMENT ON FUNCTION minima.slice_overlaps_by(anyelement,text,integer,integer,double precision,text,text,int4range,double precision,boolean) IS 'slice_overlaps for ids of the type of key';

CREATE FUNCTION minima._slice_matrix(
    query text, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_matrix_row STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_matrix';
COMMENT ON FUNCTION minima._slice_matrix(text,integer,integer,text,int4range,double precision,boolean) IS 'internal: call slice_matrix';

CREATE FUNCTION minima.slice_matrix(
    query text, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL,
    min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS SETOF minima.slice_matrix_row STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_matrix($1, $2, $3, $4, $5, $6, $7) AS r) AS s';
COMMENT ON FUNCTION minima.slice_matrix(text,integer,integer,text,int4range,double precision,boolean) IS 'each vector''s slice distances to all greater ids, in id order';

CREATE FUNCTION minima._slice_matrix_by(
    key anyelement, query text, size int, shift int, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id anyelement, distances real[]) STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_slice_matrix';
COMMENT ON FUNCTION minima._slice_matrix_by(anyelement,text,integer,integer,text,int4range,double precision,boolean) IS 'internal: call slice_matrix_by';

CREATE FUNCTION minima.slice_matrix_by(
    key anyelement, query text, size int, shift int, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
)
    RETURNS TABLE (id anyelement, distances real[]) STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._slice_matrix_by($1, $2, $3, $4, $5, $6, $7, $8) AS r) AS s';
COMMENT ON FUNCTION minima.slice_matrix_by(anyelement,text,integer,integer,text,int4range,double precision,boolean) IS 'slice_matrix for ids of the type of key';

CREATE FUNCTION minima.components(pairs text)
    RETURNS SETOF minima.group_member STRICT STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_components';
COMMENT ON FUNCTION minima.components(text) IS 'the groups of ids that stored pairs connect';

CREATE FUNCTION minima.components_by(key anyelement, pairs text)
    RETURNS TABLE (id anyelement, group_id anyelement) STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_components';
COMMENT ON FUNCTION minima.components_by(anyelement,text) IS 'components for ids of the type of key';

CREATE FUNCTION minima._slice_distance_7(a bytea, b bytea, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS float8 IMMUTABLE PARALLEL SAFE COST 100 RETURN minima.slice_distance($1, $2, $3, $4, $5, $6, $7);
COMMENT ON FUNCTION minima._slice_distance_7(bytea,bytea,integer,integer,text,int4range,double precision) IS 'internal: an earlier slice_distance';

CREATE FUNCTION minima._slice_match_7(a bytea, b bytea, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS minima.slice_offsets IMMUTABLE PARALLEL SAFE COST 100 RETURN minima.slice_match($1, $2, $3, $4, $5, $6, $7);
COMMENT ON FUNCTION minima._slice_match_7(bytea,bytea,integer,integer,text,int4range,double precision) IS 'internal: an earlier slice_match';

CREATE FUNCTION minima._slice_pairs_10(query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.slice_pair STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000 BEGIN ATOMIC SELECT * FROM minima.slice_pairs($1, $2, $3, $4, $5, $6, $7, $8, $9, $10); END;
COMMENT ON FUNCTION minima._slice_pairs_10(text,integer,integer,double precision,text,integer,integer,text,int4range,double precision) IS 'internal: an earlier slice_pairs';

CREATE FUNCTION minima._slice_neighbors_11(query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL, against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.slice_neighbor STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000 BEGIN ATOMIC SELECT * FROM minima.slice_neighbors($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11); END;
COMMENT ON FUNCTION minima._slice_neighbors_11(text,integer,integer,integer,double precision,text,integer,integer,text,int4range,double precision) IS 'internal: an earlier slice_neighbors';

CREATE FUNCTION minima._slice_groups_7(query text, size int, shift int, max_distance float8, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.group_member STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.slice_groups($1, $2, $3, $4, $5, $6, $7); END;
COMMENT ON FUNCTION minima._slice_groups_7(text,integer,integer,double precision,text,int4range,double precision) IS 'internal: an earlier slice_groups';

CREATE FUNCTION minima._slice_matrix_6(query text, size int, shift int, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0) RETURNS SETOF minima.slice_matrix_row STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000 BEGIN ATOMIC SELECT * FROM minima.slice_matrix($1, $2, $3, $4, $5, $6); END;
COMMENT ON FUNCTION minima._slice_matrix_6(text,integer,integer,text,int4range,double precision) IS 'internal: an earlier slice_matrix';

CREATE FUNCTION minima._closest_pair_add(state internal, id bigint, data bytea, size int, shift int)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_closest_pair_add';
COMMENT ON FUNCTION minima._closest_pair_add(internal,bigint,bytea,integer,integer) IS 'internal: a step of closest_pair';

-- Restricted because it sets last_run() in the process that it runs in.
CREATE FUNCTION minima._closest_pair_finish(internal)
    RETURNS minima.slice_pair IMMUTABLE PARALLEL RESTRICTED COST 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_closest_pair_finish';
COMMENT ON FUNCTION minima._closest_pair_finish(internal) IS 'internal: the result of closest_pair';

CREATE AGGREGATE minima.closest_pair(id bigint, data bytea, size int, shift int)
    (
    SFUNC = minima._closest_pair_add, STYPE = internal, SSPACE = 65536,
    FINALFUNC = minima._closest_pair_finish, PARALLEL = RESTRICTED
);
COMMENT ON AGGREGATE minima.closest_pair(bigint,bytea,integer,integer) IS 'the two vectors of a group whose slices come closest';

CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

CREATE FUNCTION minima.cosine_similarity(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(bytea,bytea) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(real[],real[]) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(double precision[],double precision[]) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(integer[],integer[]) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(bigint[],bigint[]) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(numeric[],numeric[]) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_similarity(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_similarity';
COMMENT ON FUNCTION minima.cosine_similarity(text,text) IS 'the cosine of the angle between two float vectors; NULL if either is all zeros';

CREATE FUNCTION minima.cosine_distance(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(bytea,bytea) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(real[],real[]) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(double precision[],double precision[]) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(integer[],integer[]) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(bigint[],bigint[]) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(numeric[],numeric[]) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.cosine_distance(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_cosine_distance';
COMMENT ON FUNCTION minima.cosine_distance(text,text) IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.l2_distance(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(bytea,bytea) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(real[],real[]) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(double precision[],double precision[]) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(integer[],integer[]) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(bigint[],bigint[]) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(numeric[],numeric[]) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l2_distance(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l2_distance';
COMMENT ON FUNCTION minima.l2_distance(text,text) IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l1_distance(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(bytea,bytea) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(real[],real[]) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(double precision[],double precision[]) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(integer[],integer[]) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(bigint[],bigint[]) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(numeric[],numeric[]) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.l1_distance(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_l1_distance';
COMMENT ON FUNCTION minima.l1_distance(text,text) IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.inner_product(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(bytea,bytea) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(real[],real[]) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(double precision[],double precision[]) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(integer[],integer[]) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(bigint[],bigint[]) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(numeric[],numeric[]) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.inner_product(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support 
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_inner_product';
COMMENT ON FUNCTION minima.inner_product(text,text) IS 'the dot product of two float vectors';

CREATE FUNCTION minima.negative_inner_product(a bytea, b bytea)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(bytea,bytea) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a real[], b real[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(real[],real[]) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a float8[], b float8[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(double precision[],double precision[]) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a int[], b int[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(integer[],integer[]) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a bigint[], b bigint[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 10 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(bigint[],bigint[]) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a numeric[], b numeric[])
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(numeric[],numeric[]) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.negative_inner_product(a text, b text)
    RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 1000 SUPPORT minima._within_support
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_negative_inner_product';
COMMENT ON FUNCTION minima.negative_inner_product(text,text) IS 'the negated dot product of two float vectors, to sort by';

CREATE FUNCTION minima.vector_neighbors(
    query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL
)
    RETURNS SETOF minima.vector_neighbor STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_neighbors';
COMMENT ON FUNCTION minima.vector_neighbors(text,integer,text,double precision,text) IS 'the exact k nearest float vectors or hashes of each one';

CREATE FUNCTION minima.vector_neighbors_by(
    key anyelement, query text, k int DEFAULT 1, metric text DEFAULT 'cosine',
    max_distance float8 DEFAULT NULL, against text DEFAULT NULL
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_neighbors';
COMMENT ON FUNCTION minima.vector_neighbors_by(anyelement,text,integer,text,double precision,text) IS 'vector_neighbors for ids of the type of key';

CREATE FUNCTION minima._vector_pairs(query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL)
    RETURNS SETOF minima.vector_pair STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_pairs';
COMMENT ON FUNCTION minima._vector_pairs(text,double precision,text,text) IS 'internal: call vector_pairs';

CREATE FUNCTION minima.vector_pairs(query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL)
    RETURNS SETOF minima.vector_pair STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._vector_pairs($1, $2, $3, $4) AS r) AS s';
COMMENT ON FUNCTION minima.vector_pairs(text,double precision,text,text) IS 'every pair of float vectors or hashes within max_distance';

CREATE FUNCTION minima._vector_pairs_by(
    key anyelement, query text, max_distance float8, metric text DEFAULT 'cosine',
    against text DEFAULT NULL
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_pairs';
COMMENT ON FUNCTION minima._vector_pairs_by(anyelement,text,double precision,text,text) IS 'internal: call vector_pairs_by';

CREATE FUNCTION minima.vector_pairs_by(
    key anyelement, query text, max_distance float8, metric text DEFAULT 'cosine',
    against text DEFAULT NULL
)
    RETURNS TABLE (id_a anyelement, id_b anyelement, distance float8) STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._vector_pairs_by($1, $2, $3, $4, $5) AS r) AS s';
COMMENT ON FUNCTION minima.vector_pairs_by(anyelement,text,double precision,text,text) IS 'vector_pairs for ids of the type of key';

CREATE FUNCTION minima.vector_groups(query text, max_distance float8, metric text DEFAULT 'cosine')
    RETURNS SETOF minima.group_member STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_groups';
COMMENT ON FUNCTION minima.vector_groups(text,double precision,text) IS 'the groups of float vectors or hashes that pairs within max_distance connect';

CREATE FUNCTION minima.vector_groups_by(key anyelement, query text, max_distance float8, metric text DEFAULT 'cosine')
    RETURNS TABLE (id anyelement, group_id anyelement) STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_vector_groups';
COMMENT ON FUNCTION minima.vector_groups_by(anyelement,text,double precision,text) IS 'vector_groups for ids of the type of key';

CREATE TYPE minima.permutation AS (items int[], total float8, miss float8);
CREATE TYPE minima.triangle AS (id_a bigint, id_b bigint, id_c bigint, inside int);
CREATE TYPE minima.walk_share AS (sites int, probability float8);
CREATE TYPE minima.photon AS (
    photon bigint, status text, weight float8, start float8[], exit float8[], direction float8[], path float8[]
);

-- Those that take no query are restricted because they set last_run().

CREATE FUNCTION minima.best_permutation(costs float8[], target float8 DEFAULT NULL)
    RETURNS minima.permutation
    STABLE PARALLEL RESTRICTED COST 1000000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_best_permutation';
COMMENT ON FUNCTION minima.best_permutation(double precision[],double precision) IS 'of all ways to give each position an item, that whose sum is least or nearest the target';

CREATE FUNCTION minima.best_triangle(query text)
    RETURNS minima.triangle STABLE STRICT PARALLEL UNSAFE COST 10000000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_best_triangle';
COMMENT ON FUNCTION minima.best_triangle(text) IS 'the triangle of three points that holds the most other points';

CREATE FUNCTION minima.walk_range(steps int, p float8 DEFAULT 0.5)
    RETURNS SETOF minima.walk_share
    STABLE STRICT PARALLEL RESTRICTED COST 1000000 ROWS 1000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_walk_range';
COMMENT ON FUNCTION minima.walk_range(integer,double precision) IS 'the distribution of the number of sites that a random walk visits';

CREATE FUNCTION minima._photon_transport(scene jsonb, photons bigint, seed bigint DEFAULT 0)
    RETURNS SETOF minima.photon
    STABLE STRICT PARALLEL RESTRICTED COST 10000000 ROWS 10000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_photon_transport';
COMMENT ON FUNCTION minima._photon_transport(jsonb,bigint,bigint) IS 'internal: call photon_transport';

CREATE FUNCTION minima.photon_transport(scene jsonb, photons bigint, seed bigint DEFAULT 0)
    RETURNS SETOF minima.photon STABLE PARALLEL RESTRICTED COST 10000000 ROWS 10000
    LANGUAGE sql AS 'SELECT (r).* FROM (SELECT minima._photon_transport($1, $2, $3) AS r) AS s';
COMMENT ON FUNCTION minima.photon_transport(jsonb,bigint,bigint) IS 'follows photons through scattering shapes, by Monte Carlo';

CREATE OPERATOR FAMILY minima.array_ops USING minima;
CREATE OPERATOR FAMILY minima.hash_ops USING minima;
CREATE OPERATOR CLASS minima.real_ops DEFAULT FOR TYPE real[] USING minima FAMILY minima.array_ops AS STORAGE real[];
CREATE OPERATOR CLASS minima.float8_ops DEFAULT FOR TYPE float8[] USING minima FAMILY minima.array_ops AS STORAGE float8[];
CREATE OPERATOR CLASS minima.int4_ops DEFAULT FOR TYPE int USING minima FAMILY minima.hash_ops AS STORAGE int;
CREATE OPERATOR CLASS minima.int8_ops DEFAULT FOR TYPE bigint USING minima FAMILY minima.hash_ops AS STORAGE bigint;
CREATE OPERATOR CLASS minima.bit_ops DEFAULT FOR TYPE bit USING minima FAMILY minima.hash_ops AS STORAGE bit;
CREATE OPERATOR minima.<=> (LEFTARG = bytea, RIGHTARG = bytea, FUNCTION = minima.cosine_distance);
CREATE OPERATOR minima.<=> (LEFTARG = real[], RIGHTARG = real[], FUNCTION = minima.cosine_distance);
CREATE OPERATOR minima.<=> (LEFTARG = float8[], RIGHTARG = float8[], FUNCTION = minima.cosine_distance);
CREATE OPERATOR minima.<-> (LEFTARG = bytea, RIGHTARG = bytea, FUNCTION = minima.l2_distance);
CREATE OPERATOR minima.<-> (LEFTARG = real[], RIGHTARG = real[], FUNCTION = minima.l2_distance);
CREATE OPERATOR minima.<-> (LEFTARG = float8[], RIGHTARG = float8[], FUNCTION = minima.l2_distance);
CREATE OPERATOR minima.<+> (LEFTARG = bytea, RIGHTARG = bytea, FUNCTION = minima.l1_distance);
CREATE OPERATOR minima.<+> (LEFTARG = real[], RIGHTARG = real[], FUNCTION = minima.l1_distance);
CREATE OPERATOR minima.<+> (LEFTARG = float8[], RIGHTARG = float8[], FUNCTION = minima.l1_distance);
CREATE OPERATOR minima.<#> (LEFTARG = bytea, RIGHTARG = bytea, FUNCTION = minima.negative_inner_product);
CREATE OPERATOR minima.<#> (LEFTARG = real[], RIGHTARG = real[], FUNCTION = minima.negative_inner_product);
CREATE OPERATOR minima.<#> (LEFTARG = float8[], RIGHTARG = float8[], FUNCTION = minima.negative_inner_product);
ALTER OPERATOR FAMILY minima.float_ops USING minima
    ADD OPERATOR 3 minima.<=> (bytea, bytea) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.float_ops USING minima
    ADD OPERATOR 4 minima.<-> (bytea, bytea) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.float_ops USING minima
    ADD OPERATOR 5 minima.<+> (bytea, bytea) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.float_ops USING minima
    ADD OPERATOR 6 minima.<#> (bytea, bytea) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 3 minima.<=> (real[], real[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 4 minima.<-> (real[], real[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 5 minima.<+> (real[], real[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 6 minima.<#> (real[], real[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 3 minima.<=> (float8[], float8[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 4 minima.<-> (float8[], float8[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 5 minima.<+> (float8[], float8[]) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.array_ops USING minima
    ADD OPERATOR 6 minima.<#> (float8[], float8[]) FOR ORDER BY pg_catalog.float_ops;
CREATE OPERATOR minima.<~> (LEFTARG = bytea, RIGHTARG = bytea, FUNCTION = minima.hamming_distance);
CREATE OPERATOR minima.<~> (LEFTARG = int, RIGHTARG = int, FUNCTION = minima.hamming_distance);
CREATE OPERATOR minima.<~> (LEFTARG = int, RIGHTARG = float8, FUNCTION = minima.hamming_distance);
CREATE OPERATOR minima.<~> (LEFTARG = bigint, RIGHTARG = bigint, FUNCTION = minima.hamming_distance);
CREATE OPERATOR minima.<~> (LEFTARG = varbit, RIGHTARG = varbit, FUNCTION = minima.hamming_distance);
ALTER OPERATOR FAMILY minima.byte_ops USING minima
    ADD OPERATOR 7 minima.<~> (bytea, bytea) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.hash_ops USING minima
    ADD OPERATOR 7 minima.<~> (int, int) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.hash_ops USING minima
    ADD OPERATOR 7 minima.<~> (int, float8) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.hash_ops USING minima
    ADD OPERATOR 7 minima.<~> (bigint, bigint) FOR ORDER BY pg_catalog.float_ops;
ALTER OPERATOR FAMILY minima.hash_ops USING minima
    ADD OPERATOR 7 minima.<~> (varbit, varbit) FOR ORDER BY pg_catalog.float_ops;

COMMENT ON OPERATOR minima.<=> (bytea, bytea) IS 'cosine_distance';
COMMENT ON OPERATOR minima.<=> (real[], real[]) IS 'cosine_distance';
COMMENT ON OPERATOR minima.<=> (float8[], float8[]) IS 'cosine_distance';
COMMENT ON OPERATOR minima.<-> (bytea, bytea) IS 'l2_distance';
COMMENT ON OPERATOR minima.<-> (real[], real[]) IS 'l2_distance';
COMMENT ON OPERATOR minima.<-> (float8[], float8[]) IS 'l2_distance';
COMMENT ON OPERATOR minima.<+> (bytea, bytea) IS 'l1_distance';
COMMENT ON OPERATOR minima.<+> (real[], real[]) IS 'l1_distance';
COMMENT ON OPERATOR minima.<+> (float8[], float8[]) IS 'l1_distance';
COMMENT ON OPERATOR minima.<#> (bytea, bytea) IS 'negative_inner_product';
COMMENT ON OPERATOR minima.<#> (real[], real[]) IS 'negative_inner_product';
COMMENT ON OPERATOR minima.<#> (float8[], float8[]) IS 'negative_inner_product';
COMMENT ON OPERATOR minima.<~> (bytea, bytea) IS 'hamming_distance';
COMMENT ON OPERATOR minima.<~> (int, int) IS 'hamming_distance';
COMMENT ON OPERATOR minima.<~> (int, float8) IS 'hamming_distance';
COMMENT ON OPERATOR minima.<~> (bigint, bigint) IS 'hamming_distance';
COMMENT ON OPERATOR minima.<~> (varbit, varbit) IS 'hamming_distance';
COMMENT ON OPERATOR CLASS minima.real_ops USING minima IS 'serves the distances of a column of real[]';
COMMENT ON OPERATOR CLASS minima.float8_ops USING minima IS 'serves the distances of a column of float8[]';
COMMENT ON OPERATOR CLASS minima.int4_ops USING minima IS 'serves the distances of a column of int';
COMMENT ON OPERATOR CLASS minima.int8_ops USING minima IS 'serves the distances of a column of bigint';
COMMENT ON OPERATOR CLASS minima.bit_ops USING minima IS 'serves the distances of a column of bit';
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

CREATE TYPE minima._job_record AS (
    format int, arguments jsonb, input jsonb, parts int, done int4multirange, rows bigint,
    started timestamptz, finished timestamptz
);

-- Each part calls this three times, and obj_description() would be planned anew for each call.
CREATE FUNCTION minima._job_of(target regclass)
    RETURNS minima._job_record LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT jsonb_populate_record(NULL::minima._job_record, description::jsonb)
            FROM pg_catalog.pg_policy AS policy
                 JOIN pg_catalog.pg_description ON (objoid, classoid) = (policy.oid, policy.tableoid)
            WHERE polrelid = target AND polname = 'minima_job');
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN NULL;  -- someone else's comment
END $$;
COMMENT ON FUNCTION minima._job_of(regclass) IS 'internal: the record of the batch job that fills a table, or NULL';

CREATE FUNCTION minima._write_job(target regclass, job minima._job_record)
    RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COMMENT ON POLICY minima_job ON %s IS %L', target, to_jsonb(job));
END $$;
COMMENT ON FUNCTION minima._write_job(regclass,minima._job_record) IS 'internal: replaces the record of a batch job';

CREATE OR REPLACE VIEW minima.jobs AS
SELECT polrelid::regclass::text AS target, job.parts,
       (SELECT coalesce(sum(upper(run)::bigint - lower(run)), 0) FROM unnest(job.done) AS run
        WHERE run <@ int4range(0, 100000))::int AS parts_done,
       job.rows, job.started, job.finished
FROM pg_catalog.pg_policy JOIN pg_catalog.pg_class ON pg_class.oid = polrelid, minima._job_of(polrelid) AS job
WHERE polname = 'minima_job' AND pg_has_role(relowner, 'USAGE') AND job.format IS NOT NULL;
COMMENT ON VIEW minima.jobs IS 'the batch jobs whose tables this role owns';

GRANT SELECT ON minima.jobs TO PUBLIC;

-- Returns the table's job, or refuses unless that is the one which `wanted` describes. Fields of it may be NULL.
-- Queries count by their rows, not their text. An option that the record lacks had its value in `defaults`.
CREATE FUNCTION minima._same_job(target regclass, wanted minima._job_record, defaults jsonb)
    RETURNS minima._job_record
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
COMMENT ON FUNCTION minima._same_job(regclass,minima._job_record,jsonb) IS 'internal: checks that a call continues the batch job of its target';

-- A finished table is its owner's to edit, but an empty one must not pass for the answer. Being STABLE, this sees the
-- rows in the snapshot in which its caller read the record.
CREATE FUNCTION minima._check_job_rows(target regclass, job minima._job_record)
    RETURNS void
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
COMMENT ON FUNCTION minima._check_job_rows(regclass,minima._job_record) IS 'internal: checks that a table still holds what its batch job stored';

CREATE TYPE minima._held_search AS (query text, against text, parts int);

ALTER TYPE minima._held_search ADD ATTRIBUTE key_type regtype;

CREATE FUNCTION minima._hold(routine text, arguments jsonb)
    RETURNS minima._held_search VOLATILE STRICT COST 10000000
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_hold';
COMMENT ON FUNCTION minima._hold(text,jsonb) IS 'internal: reads the rows of a batch job or of a node''s search; gives their digests and a number of parts';

CREATE FUNCTION minima._held_rows(key anyelement, part int, parts int)
    RETURNS TABLE (id_a anyelement, id_b anyelement, rank int, distance float8, offset_a int, offset_b int) VOLATILE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_held_rows';
COMMENT ON FUNCTION minima._held_rows(anyelement,integer,integer) IS 'internal: a part of the held search, with NULL in the columns that it lacks';

CREATE FUNCTION minima._release_search()
    RETURNS void VOLATILE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_release_search';
COMMENT ON FUNCTION minima._release_search() IS 'internal: frees a batch job''s rows';

CREATE FUNCTION minima._in_transaction_block()
    RETURNS boolean VOLATILE
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_in_transaction_block';
COMMENT ON FUNCTION minima._in_transaction_block() IS 'internal: whether a procedure is barred from committing';

CREATE FUNCTION minima._try_lock_record(target regclass)
    RETURNS boolean VOLATILE STRICT
    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_try_lock_record';
COMMENT ON FUNCTION minima._try_lock_record(regclass) IS 'internal: keeps a batch job''s record from being dropped, unless it is being';

-- Floats as text that no setting changes.
CREATE FUNCTION minima._exact_text(float8)
    RETURNS text LANGUAGE sql IMMUTABLE SET extra_float_digits = 1
    RETURN $1::text;
COMMENT ON FUNCTION minima._exact_text(double precision) IS 'internal: a float8 with all its digits';

-- The name of a job's table, quoted for SQL.
CREATE FUNCTION minima._job_table(target text)
    RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT string_agg(quote_ident(word), '.' ORDER BY place)
            FROM unnest(parse_ident(target)) WITH ORDINALITY AS words (word, place));
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE invalid_parameter_value USING MESSAGE = format('target must be the name of a table, not %L', target),
        HINT = 'Write it as in SQL: pairs, results.pairs or "My Pairs".';
END $$;
COMMENT ON FUNCTION minima._job_table(text) IS 'internal: checks and quotes the target of a batch job';

-- Here `rows` is the query of one part's rows, with $1 for the part and $2 for the number of parts.

-- Makes the table, unless another connection has done so while this one read the rows.
CREATE FUNCTION minima._begin_job(name text, rows text, job minima._job_record)
    RETURNS regclass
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
COMMENT ON FUNCTION minima._begin_job(text,text,minima._job_record) IS 'internal: makes the table and the record of a batch job';

CREATE FUNCTION minima._open_job(name text, target regclass)
    RETURNS minima._job_record LANGUAGE plpgsql AS $$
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
COMMENT ON FUNCTION minima._open_job(text,regclass) IS 'internal: the record of a running batch job, which then stays until the commit';

-- Stores a part unless it is done. The caller holds the part's lock. The lock on part -1 guards the record.
CREATE FUNCTION minima._store_part(name text, target regclass, rows text, part int)
    RETURNS void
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
COMMENT ON FUNCTION minima._store_part(text,regclass,text,integer) IS 'internal: stores a part of a batch job, and records that';

-- `routine` is the procedure that was called, and `columns` are those of _held_rows that it stores. The record always has
-- `k`, which tells pairs from neighbours.
CREATE PROCEDURE minima._store(routine text, columns text, arguments jsonb, defaults jsonb)
    LANGUAGE plpgsql AS $$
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
COMMENT ON PROCEDURE minima._store(text,text,jsonb,jsonb) IS 'internal: runs a batch job';

CREATE PROCEDURE minima.store_slice_pairs(
    target text, query text, size int, shift int, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, parts int DEFAULT NULL, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false,
    server text DEFAULT NULL
)
    LANGUAGE plpgsql AS $$
DECLARE  -- in the CALL these would fill the context of every error
    arguments jsonb := jsonb_build_object(
        'target', target::text, 'query', query::text, 'size', size::int, 'shift', shift::int,
        'max_distance', minima._exact_text(max_distance), 'against', against::text, 'parts', parts::int,
        'metric', metric::text, 'lags', lags::int4range, 'min_activity', minima._exact_text(min_activity),
        'seeded', seeded::boolean, 'server', server::text
    );
    defaults jsonb := jsonb_build_object(
        'max_distance', minima._exact_text(NULL), 'against', NULL::text, 'parts', NULL::int,
        'metric', 'l1'::text, 'lags', NULL::int4range, 'min_activity', minima._exact_text(0),
        'seeded', false::boolean, 'server', NULL::text
    );
BEGIN
    CALL minima._store('store_slice_pairs', 'id_a, id_b, distance, offset_a, offset_b', arguments, defaults);
END $$;
COMMENT ON PROCEDURE minima.store_slice_pairs(text,text,integer,integer,double precision,text,integer,text,int4range,double precision,boolean,text) IS 'fills a table with slice_pairs, a part at a time; call it again to resume';

CREATE PROCEDURE minima.store_slice_neighbors(
    target text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, parts int DEFAULT NULL, metric text DEFAULT 'l1',
    lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false,
    server text DEFAULT NULL
)
    LANGUAGE plpgsql AS $$
DECLARE  -- in the CALL these would fill the context of every error
    arguments jsonb := jsonb_build_object(
        'target', target::text, 'query', query::text, 'size', size::int, 'shift', shift::int, 'k', k::int,
        'max_distance', minima._exact_text(max_distance), 'against', against::text, 'parts', parts::int,
        'metric', metric::text, 'lags', lags::int4range, 'min_activity', minima._exact_text(min_activity),
        'seeded', seeded::boolean, 'server', server::text
    );
    defaults jsonb := jsonb_build_object(
        'k', 1::int, 'max_distance', minima._exact_text(NULL), 'against', NULL::text, 'parts', NULL::int,
        'metric', 'l1'::text, 'lags', NULL::int4range, 'min_activity', minima._exact_text(0),
        'seeded', false::boolean, 'server', NULL::text
    );
BEGIN
    CALL minima._store('store_slice_neighbors', 'id_a, id_b, rank, distance, offset_a, offset_b', arguments, defaults);
END $$;
COMMENT ON PROCEDURE minima.store_slice_neighbors(text,text,integer,integer,integer,double precision,text,integer,text,int4range,double precision,boolean,text) IS 'fills a table with slice_neighbors, a part at a time; call it again to resume';

CREATE PROCEDURE minima.store_vector_pairs(
    target text, query text, max_distance float8, metric text DEFAULT 'cosine',
    against text DEFAULT NULL, parts int DEFAULT NULL, server text DEFAULT NULL
)
    LANGUAGE plpgsql AS $$
DECLARE  -- in the CALL these would fill the context of every error
    arguments jsonb := jsonb_build_object(
        'target', target::text, 'query', query::text, 'max_distance', minima._exact_text(max_distance),
        'metric', metric::text, 'against', against::text, 'parts', parts::int, 'server', server::text
    );
    defaults jsonb := jsonb_build_object('metric', 'cosine'::text, 'against', NULL::text, 'parts', NULL::int, 'server', NULL::text);
BEGIN
    CALL minima._store('store_vector_pairs', 'id_a, id_b, distance', arguments, defaults);
END $$;
COMMENT ON PROCEDURE minima.store_vector_pairs(text,text,double precision,text,text,integer,text) IS 'fills a table with vector_pairs, a part at a time; call it again to resume';

CREATE PROCEDURE minima.store_vector_neighbors(
    target text, query text, k int DEFAULT 1, metric text DEFAULT 'cosine',
    max_distance float8 DEFAULT NULL, against text DEFAULT NULL, parts int DEFAULT NULL,
    server text DEFAULT NULL
)
    LANGUAGE plpgsql AS $$
DECLARE  -- in the CALL these would fill the context of every error
    arguments jsonb := jsonb_build_object(
        'target', target::text, 'query', query::text, 'k', k::int, 'metric', metric::text,
        'max_distance', minima._exact_text(max_distance), 'against', against::text, 'parts', parts::int,
        'server', server::text
    );
    defaults jsonb := jsonb_build_object(
        'k', 1::int, 'metric', 'cosine'::text, 'max_distance', minima._exact_text(NULL),
        'against', NULL::text, 'parts', NULL::int, 'server', NULL::text
    );
BEGIN
    CALL minima._store('store_vector_neighbors', 'id_a, id_b, rank, distance', arguments, defaults);
END $$;
COMMENT ON PROCEDURE minima.store_vector_neighbors(text,text,integer,text,double precision,text,integer,text) IS 'fills a table with vector_neighbors, a part at a time; call it again to resume';

