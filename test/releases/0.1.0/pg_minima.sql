\echo Use "CREATE EXTENSION pg_minima" to load this file. \quit

-- Every function acts with its caller's privileges, so every role may use them.
GRANT USAGE ON SCHEMA minima TO PUBLIC;

CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

CREATE FUNCTION minima.devices() RETURNS SETOF minima.device_info
    AS 'MODULE_PATHNAME', 'minima_devices' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION minima.devices IS 'the CPU and each GPU, or why there is no GPU';

CREATE FUNCTION minima.engine() RETURNS minima.engine_info
    AS 'MODULE_PATHNAME', 'minima_engine' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION minima.engine IS 'the engine process, which this starts if need be';

CREATE FUNCTION minima.last_run() RETURNS minima.run_info
    AS 'MODULE_PATHNAME', 'minima_last_run' LANGUAGE c VOLATILE PARALLEL RESTRICTED;
COMMENT ON FUNCTION minima.last_run IS 'the device and times of this connection''s last table-level call';

CREATE FUNCTION minima.version() RETURNS text
    AS 'MODULE_PATHNAME', 'minima_version' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima.version IS 'the release and build of the module, and so of any engine that answers it';

CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

CREATE FUNCTION minima._activity() RETURNS SETOF minima.activity_info
    AS 'MODULE_PATHNAME', 'minima_activity' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
COMMENT ON FUNCTION minima._activity IS 'internal: read the view activity';

CREATE VIEW minima.activity AS SELECT * FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';
GRANT SELECT ON minima.activity TO PUBLIC;
CREATE TYPE minima.graph;

CREATE FUNCTION minima.graph_in(cstring) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_in' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE FUNCTION minima.graph_out(minima.graph) RETURNS cstring
    AS 'MODULE_PATHNAME', 'minima_graph_out' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE FUNCTION minima.graph_recv(internal) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_recv' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CREATE FUNCTION minima.graph_send(minima.graph) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_graph_send' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION minima.graph_in IS 'reads and checks a graph''s text form';
COMMENT ON FUNCTION minima.graph_out IS 'a graph''s text form: its binary form in base64';
COMMENT ON FUNCTION minima.graph_recv IS 'reads and checks a graph''s binary form';
COMMENT ON FUNCTION minima.graph_send IS 'a graph''s binary form';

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

CREATE FUNCTION minima.graph_info(graph minima.graph) RETURNS minima.graph_size
    AS 'MODULE_PATHNAME', 'minima_graph_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima.graph_info IS 'the number of a graph''s vertices, edges and bytes';

CREATE FUNCTION minima._graph_agg_finish(internal) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_graph_agg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION minima._graph_agg_finish IS 'internal: the result of graph_agg';

CREATE FUNCTION minima.grid(map text, diagonal boolean DEFAULT false) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_grid_of_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION minima.grid(text, boolean) IS 'the graph of a map: rows of 0 and 1, or a Moving AI map';

CREATE FUNCTION minima.grid(cells int[], diagonal boolean DEFAULT false) RETURNS minima.graph
    AS 'MODULE_PATHNAME', 'minima_grid_of_array' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION minima.grid(int[], boolean) IS 'the graph of a two-dimensional array in which 0 is free';

CREATE FUNCTION minima.grid_svg(map text, nodes bigint[]) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_grid_svg' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION minima.grid_svg IS 'a picture of a map with a route on it';

-- graph_agg, without and with reverse_cost. Its state is outside work_mem's accounts; SSPACE keeps the planner from
-- holding many at once.
DO $$
DECLARE
    edge text;
BEGIN
    FOREACH edge IN ARRAY ARRAY['id bigint, source bigint, target bigint, cost float8',
                                'id bigint, source bigint, target bigint, cost float8, reverse_cost float8'] LOOP
        EXECUTE format($sql$
            CREATE FUNCTION minima._graph_agg_add(state internal, %1$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'minima_graph_agg_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
            COMMENT ON FUNCTION minima._graph_agg_add(internal, %1$s) IS 'internal: a step of graph_agg';
            CREATE AGGREGATE minima.graph_agg(%1$s) (
                SFUNC = minima._graph_agg_add, STYPE = internal, SSPACE = 1048576,
                FINALFUNC = minima._graph_agg_finish, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
            );
            COMMENT ON AGGREGATE minima.graph_agg(%1$s) IS 'the graph of a group''s edges';
        $sql$, edge);
    END LOOP;
END $$;

-- The searches, for each way of giving the graph and each way of giving the vertices. One that takes a query is
-- PARALLEL UNSAFE, since the query may call anything; the others are restricted because they set last_run().
DO $$
DECLARE
    f record;
BEGIN
    FOR f IN
        WITH graphs (graph) AS (VALUES ('edges text'), ('graph minima.graph')),
        starts (start) AS (VALUES ('start_vid bigint'), ('start_vids bigint[]')),
        ends (vertices) AS (
            SELECT concat(start, ', ', "end") FROM starts, (VALUES ('end_vid bigint'), ('end_vids bigint[]')) AS e ("end")
            UNION ALL VALUES ('pairs text')
        ),
        functions (name, vertices, options, result, on_null, "rows", comment) AS (
            SELECT 'shortest_path', vertices, 'directed boolean DEFAULT true', 'path_step', 'STRICT', 100,
                   'the steps of a shortest path from each start to each end'
            FROM ends
            UNION ALL
            SELECT 'path_cost', vertices, 'directed boolean DEFAULT true', 'path_total', 'STRICT', 1,
                   'the cost of a shortest path from each start to each end'
            FROM ends
            UNION ALL
            SELECT 'reachable', start,
                   'max_cost float8 DEFAULT NULL, directed boolean DEFAULT true, nearest_only boolean DEFAULT false',
                   'tree_node', 'CALLED ON NULL INPUT', 1000, 'the shortest-path tree of each start within max_cost'
            FROM starts
        )
        SELECT *, concat_ws(', ', graph, vertices, options) AS arguments FROM graphs, functions
    LOOP
        EXECUTE format(
            'CREATE FUNCTION minima.%1$I(%2$s) RETURNS SETOF minima.%3$I AS %4$L, %5$L '
            'LANGUAGE c STABLE %6$s PARALLEL %7$s COST %8$s ROWS %9$s',
            f.name, f.arguments, f.result, 'MODULE_PATHNAME', concat('minima_', f.name), f.on_null,
            CASE WHEN f.arguments LIKE '% text,%' THEN 'UNSAFE' ELSE 'RESTRICTED' END,
            CASE WHEN f.graph = 'edges text' THEN 1000000 ELSE 10000 END,
            f."rows" * CASE WHEN f.vertices ~ 'vids|pairs' THEN 100 ELSE 1 END);
        EXECUTE format('COMMENT ON FUNCTION minima.%I(%s) IS %L',
                       f.name, regexp_replace(f.arguments, ' DEFAULT \w+', '', 'g'), f.comment);
    END LOOP;
END $$;

-- What a node needs for pg_minima_proxy, which is installed only where the calls start.

CREATE FUNCTION minima._digest(query text) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_digest' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 1000000;
COMMENT ON FUNCTION minima._digest IS 'internal: a digest of a query''s rows, in whatever order';

-- Being STABLE, it reads in the snapshot of the search that takes its result.
CREATE FUNCTION minima._if_same_rows(query text, digest text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF minima._digest(query) <> digest THEN
        RAISE data_exception USING MESSAGE = format('the nodes do not have the same rows for %L', query),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;
    RETURN (query);
END $$;
COMMENT ON FUNCTION minima._if_same_rows IS 'internal: the query, provided that its rows have this digest';

CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

CREATE FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    AS 'MODULE_PATHNAME', 'minima_segment_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION minima.segment_min IS 'the first least element of each run of width elements, and its position';

CREATE FUNCTION minima.broadcast_min(
    data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false
) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_broadcast_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima.broadcast_min IS 'each element replaced by its segment''s minimum, or by its excess over it';

CREATE FUNCTION minima._deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION minima._deserialize IS 'internal: takes a parallel worker''s result';

CREATE FUNCTION minima._elementwise_min_add(internal, bytea, text) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima._elementwise_min_add IS 'internal: a step of elementwise_min';

CREATE FUNCTION minima._elementwise_min_finish(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima._elementwise_min_finish IS 'internal: the result of elementwise_min';

CREATE FUNCTION minima._elementwise_min_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima._elementwise_min_serialize IS 'internal: a parallel worker''s elementwise_min';

CREATE FUNCTION minima._elementwise_min_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima._elementwise_min_combine IS 'internal: joins two results of elementwise_min';

CREATE AGGREGATE minima.elementwise_min(data bytea, element text) (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.elementwise_min(bytea, text) IS 'the least element at each position of a group''s vectors';

CREATE FUNCTION minima._arg_min_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION minima._arg_min_add IS 'internal: a step of arg_min';

CREATE FUNCTION minima._arg_max_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_max_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION minima._arg_max_add IS 'internal: a step of arg_max';

CREATE FUNCTION minima._arg_finish(internal, anyelement, anycompatible) RETURNS anyelement
    AS 'MODULE_PATHNAME', 'minima_arg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_finish IS 'internal: the result of arg_min or arg_max';

CREATE FUNCTION minima._arg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_arg_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_serialize IS 'internal: a parallel worker''s arg_min or arg_max';

CREATE FUNCTION minima._arg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_combine IS 'internal: joins two results of arg_min or arg_max';

CREATE AGGREGATE minima.arg_min(key anyelement, value anycompatible) (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_min(anyelement, anycompatible) IS 'the key of the least value; of several, the smallest';

CREATE AGGREGATE minima.arg_max(key anyelement, value anycompatible) (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_max(anyelement, anycompatible) IS 'the key of the greatest value; of several, the smallest';

CREATE TYPE minima.slice_offsets AS (distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_pair AS (id_a bigint, id_b bigint, distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_neighbor AS (
    id_a bigint, id_b bigint, rank int, distance float8, offset_a int, offset_b int
);
CREATE TYPE minima.slice_matrix_row AS (id bigint, distances real[]);
CREATE TYPE minima.group_member AS (id bigint, group_id bigint);

CREATE FUNCTION minima.slice_distance(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_slice_distance' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima.slice_distance IS 'the mean difference a byte of the closest slices of a and b';

CREATE FUNCTION minima.slice_match(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS minima.slice_offsets
    AS 'MODULE_PATHNAME', 'minima_slice_match' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima.slice_match IS 'the distance and offsets of the closest slices of a and b';

-- Functions that take a query are PARALLEL UNSAFE, since the query may call anything. Their cost keeps the planner from
-- repeating them in a loop, yet stays below jit_above_cost.

CREATE FUNCTION minima.slice_neighbors(
    query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS SETOF minima.slice_neighbor
    AS 'MODULE_PATHNAME', 'minima_slice_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.slice_neighbors IS 'the k nearest vectors of each vector, by their closest slices';

CREATE FUNCTION minima.slice_groups(
    query text, size int, shift int, max_distance float8,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_slice_groups' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
COMMENT ON FUNCTION minima.slice_groups IS 'the groups of vectors that pairs within max_distance connect';

CREATE FUNCTION minima.components(pairs text) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_components' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 10000000 ROWS 1000;
COMMENT ON FUNCTION minima.components IS 'the groups of ids that stored pairs connect';

-- PostgreSQL drains a C function in FROM before it returns a row, but not one in a select list. So a function whose
-- rows stream is a wrapper that the planner inlines, for which it must be STABLE, not STRICT and without SET.

CREATE FUNCTION minima._slice_pairs(text, int, int, float8, text, int, int, text, int4range, float8)
    RETURNS SETOF minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_slice_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima._slice_pairs IS 'internal: call slice_pairs';

CREATE FUNCTION minima.slice_pairs(
    query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS SETOF minima.slice_pair
    AS 'SELECT (r).* FROM (SELECT minima._slice_pairs($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) AS r) AS s'
    LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.slice_pairs IS 'the closest slices of every pair of vectors within max_distance';

CREATE FUNCTION minima._slice_matrix(text, int, int, text, int4range, float8) RETURNS SETOF minima.slice_matrix_row
    AS 'MODULE_PATHNAME', 'minima_slice_matrix' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
COMMENT ON FUNCTION minima._slice_matrix IS 'internal: call slice_matrix';

CREATE FUNCTION minima.slice_matrix(
    query text, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) RETURNS SETOF minima.slice_matrix_row
    AS 'SELECT (r).* FROM (SELECT minima._slice_matrix($1, $2, $3, $4, $5, $6) AS r) AS s'
    LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
COMMENT ON FUNCTION minima.slice_matrix IS 'each vector''s slice distances to all greater ids, in id order';

CREATE FUNCTION minima._closest_pair_add(internal, bigint, bytea, int, int) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_closest_pair_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima._closest_pair_add IS 'internal: a step of closest_pair';

-- Restricted because it sets last_run() in the process that it runs in.
CREATE FUNCTION minima._closest_pair_finish(internal) RETURNS minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_closest_pair_finish' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION minima._closest_pair_finish IS 'internal: the result of closest_pair';

CREATE AGGREGATE minima.closest_pair(id bigint, data bytea, size int, shift int) (
    SFUNC = minima._closest_pair_add, STYPE = internal, SSPACE = 65536,
    FINALFUNC = minima._closest_pair_finish, PARALLEL = RESTRICTED
);
COMMENT ON AGGREGATE minima.closest_pair(bigint, bytea, int, int) IS 'the two vectors of a group whose slices come closest';

CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

CREATE FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32') RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_pack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.pack IS 'numbers as a bytea of little-endian uint8, int32, float32 or float64';

CREATE FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32') RETURNS float8[]
    AS 'MODULE_PATHNAME', 'minima_unpack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.unpack IS 'the numbers in a bytea of little-endian uint8, int32, float32 or float64';

CREATE FUNCTION minima.cosine_similarity(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_similarity' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.cosine_similarity IS 'the cosine of the angle between two float vectors; 0 if either is all zeros';

CREATE FUNCTION minima.cosine_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.cosine_distance IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.l2_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l2_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.l2_distance IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l1_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l1_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.l1_distance IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.inner_product(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_inner_product' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.inner_product IS 'the dot product of two float vectors';

-- slices.sql gives the reasons for the properties of functions that take a query, and for the wrapper.

CREATE FUNCTION minima.vector_neighbors(
    query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL
) RETURNS SETOF minima.vector_neighbor
    AS 'MODULE_PATHNAME', 'minima_vector_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.vector_neighbors IS 'the exact k nearest float vectors of each float vector';

CREATE FUNCTION minima._vector_pairs(text, float8, text, text) RETURNS SETOF minima.vector_pair
    AS 'MODULE_PATHNAME', 'minima_vector_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima._vector_pairs IS 'internal: call vector_pairs';

CREATE FUNCTION minima.vector_pairs(
    query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL
) RETURNS SETOF minima.vector_pair
    AS 'SELECT (r).* FROM (SELECT minima._vector_pairs($1, $2, $3, $4) AS r) AS s'
    LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.vector_pairs IS 'every pair of float vectors within max_distance';
CREATE TYPE minima.permutation AS (items int[], total float8, miss float8);
CREATE TYPE minima.triangle AS (id_a bigint, id_b bigint, id_c bigint, inside int);
CREATE TYPE minima.walk_share AS (sites int, probability float8);
CREATE TYPE minima.photon AS (
    photon bigint, status text, weight float8, start float8[], exit float8[], direction float8[], path float8[]
);

-- Those that take no query are restricted because they set last_run().

CREATE FUNCTION minima.best_permutation(costs float8[], target float8 DEFAULT NULL) RETURNS minima.permutation
    AS 'MODULE_PATHNAME', 'minima_best_permutation' LANGUAGE c STABLE PARALLEL RESTRICTED COST 1000000;
COMMENT ON FUNCTION minima.best_permutation IS 'of all ways to give each position an item, that whose sum is least or nearest the target';

CREATE FUNCTION minima.best_triangle(query text) RETURNS minima.triangle
    AS 'MODULE_PATHNAME', 'minima_best_triangle' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 10000000;
COMMENT ON FUNCTION minima.best_triangle IS 'the triangle of three points that holds the most other points';

CREATE FUNCTION minima.walk_range(steps int, p float8 DEFAULT 0.5) RETURNS SETOF minima.walk_share
    AS 'MODULE_PATHNAME', 'minima_walk_range' LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 1000000 ROWS 1000;
COMMENT ON FUNCTION minima.walk_range IS 'the distribution of the number of sites that a random walk visits';

CREATE FUNCTION minima._photon_transport(jsonb, bigint, bigint) RETURNS SETOF minima.photon
    AS 'MODULE_PATHNAME', 'minima_photon_transport' LANGUAGE c STABLE STRICT PARALLEL RESTRICTED COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima._photon_transport IS 'internal: call photon_transport';

CREATE FUNCTION minima.photon_transport(scene jsonb, photons bigint, seed bigint DEFAULT 0) RETURNS SETOF minima.photon
    AS 'SELECT (r).* FROM (SELECT minima._photon_transport($1, $2, $3) AS r) AS s'
    LANGUAGE sql STABLE PARALLEL RESTRICTED COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.photon_transport IS 'follows photons through scattering shapes, by Monte Carlo';

-- A batch job's record is JSON in the comment on a policy of its table, a policy that restricts nothing. So it commits
-- with the rows, and is dumped, renamed and dropped with the table; only the owner can change it; a table made LIKE
-- this one does not take it; and writing it waits for no vacuum. Anyone can read comments, so queries are kept as
-- digests. docs/jobs.md lists the keys.

CREATE TYPE minima._job_record AS (
    format int, arguments jsonb, input jsonb, parts int, done int4multirange, rows bigint,
    started timestamptz, finished timestamptz
);

-- Each part calls this three times, and obj_description() would be planned anew for each call.
CREATE FUNCTION minima._job_of(target regclass) RETURNS minima._job_record LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT jsonb_populate_record(NULL::minima._job_record, description::jsonb)
            FROM pg_catalog.pg_policy AS policy
                 JOIN pg_catalog.pg_description ON (objoid, classoid) = (policy.oid, policy.tableoid)
            WHERE polrelid = target AND polname = 'minima_job');
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN NULL;  -- someone else's comment
END $$;
COMMENT ON FUNCTION minima._job_of IS 'internal: the record of the batch job that fills a table, or NULL';

CREATE FUNCTION minima._write_job(target regclass, job minima._job_record) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COMMENT ON POLICY minima_job ON %s IS %L', target, to_jsonb(job));
END $$;
COMMENT ON FUNCTION minima._write_job IS 'internal: replaces the record of a batch job';

CREATE VIEW minima.jobs AS
SELECT polrelid::regclass::text AS target, job.parts,
       (SELECT coalesce(sum(upper(run)::bigint - lower(run)), 0) FROM unnest(job.done) AS run
        WHERE run <@ int4range(0, 100000))::int AS parts_done,
       job.rows, job.started, job.finished
FROM pg_catalog.pg_policy JOIN pg_catalog.pg_class ON pg_class.oid = polrelid, minima._job_of(polrelid) AS job
WHERE polname = 'minima_job' AND pg_has_role(relowner, 'USAGE') AND job.format IS NOT NULL;
COMMENT ON VIEW minima.jobs IS 'the batch jobs whose tables this role owns';
GRANT SELECT ON minima.jobs TO PUBLIC;

-- Returns the table's job, or refuses unless that is the one which `wanted` describes. Fields of it may be NULL.
-- Queries count by their rows, not their text.
CREATE FUNCTION minima._same_job(target regclass, wanted minima._job_record) RETURNS minima._job_record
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
    FROM jsonb_each_text(job.arguments || jsonb_build_object('parts', job.parts)) AS before
         JOIN jsonb_each_text(wanted.arguments || jsonb_build_object('parts', coalesce(wanted.parts, job.parts))) AS now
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
COMMENT ON FUNCTION minima._same_job IS 'internal: checks that a call continues the batch job of its target';

-- A finished table is its owner's to edit, but an empty one must not pass for the answer. Being STABLE, this sees the
-- rows in the snapshot in which its caller read the record.
CREATE FUNCTION minima._check_job_rows(target regclass, job minima._job_record) RETURNS void LANGUAGE plpgsql STABLE AS $$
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
COMMENT ON FUNCTION minima._check_job_rows IS 'internal: checks that a table still holds what its batch job stored';

CREATE TYPE minima._held_search AS (query text, against text, parts int);

CREATE FUNCTION minima._hold_search(text, int, int, int, float8, text, text, int4range, float8)
    RETURNS minima._held_search AS 'MODULE_PATHNAME', 'minima_hold_search' LANGUAGE c VOLATILE COST 10000000;
COMMENT ON FUNCTION minima._hold_search IS 'internal: reads a batch job''s rows; gives their digests and a number of parts';

CREATE FUNCTION minima._held_pairs(part int, parts int) RETURNS SETOF minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_held_pairs' LANGUAGE c VOLATILE STRICT;
COMMENT ON FUNCTION minima._held_pairs IS 'internal: a part of store_slice_pairs';

CREATE FUNCTION minima._held_neighbors(part int, parts int) RETURNS SETOF minima.slice_neighbor
    AS 'MODULE_PATHNAME', 'minima_held_neighbors' LANGUAGE c VOLATILE STRICT;
COMMENT ON FUNCTION minima._held_neighbors IS 'internal: a part of store_slice_neighbors';

CREATE FUNCTION minima._release_search() RETURNS void AS 'MODULE_PATHNAME', 'minima_release_search' LANGUAGE c VOLATILE;
COMMENT ON FUNCTION minima._release_search IS 'internal: frees a batch job''s rows';

CREATE FUNCTION minima._in_transaction_block() RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_in_transaction_block' LANGUAGE c VOLATILE;
COMMENT ON FUNCTION minima._in_transaction_block IS 'internal: whether a procedure is barred from committing';

-- Floats as text that no setting changes.
CREATE FUNCTION minima._exact_text(float8) RETURNS text LANGUAGE sql IMMUTABLE SET extra_float_digits = 1
    RETURN $1::text;
COMMENT ON FUNCTION minima._exact_text IS 'internal: a float8 with all its digits';

-- The name of a job's table, quoted for SQL.
CREATE FUNCTION minima._job_table(target text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN (SELECT string_agg(quote_ident(word), '.' ORDER BY place)
            FROM unnest(parse_ident(target)) WITH ORDINALITY AS words (word, place));
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE invalid_parameter_value USING MESSAGE = format('target must be the name of a table, not %L', target),
        HINT = 'Write it as in SQL: pairs, results.pairs or "My Pairs".';
END $$;
COMMENT ON FUNCTION minima._job_table IS 'internal: checks and quotes the target of a batch job';

-- Makes the table, unless another connection has done so while this one read the rows.
CREATE FUNCTION minima._begin_job(name text, columns regtype, job minima._job_record) RETURNS regclass
    LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %s (LIKE %s)', name, columns);
    EXECUTE format('CREATE POLICY minima_job ON %s AS RESTRICTIVE USING (true)', name);
    PERFORM minima._write_job(name::regclass, job);
    RETURN name::regclass;
EXCEPTION WHEN duplicate_table OR duplicate_object OR unique_violation THEN
    IF to_regclass(name) IS NULL THEN RAISE; END IF;
    RETURN name::regclass;
END $$;
COMMENT ON FUNCTION minima._begin_job IS 'internal: makes the table and the record of a batch job';

-- Stores a part unless it is done. The caller holds the part's lock. The lock on part -1 guards the record.
CREATE FUNCTION minima._store_part(name text, target regclass, source regproc, part int) RETURNS void
    LANGUAGE plpgsql AS $$
DECLARE
    job minima._job_record;
    stored bigint;
BEGIN
    EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', name);
    job := minima._job_of(target);
    IF name::regclass <> target OR job.format IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s was replaced during its batch job', name);
    END IF;
    IF job.done @> part THEN RETURN; END IF;

    EXECUTE format('INSERT INTO %s SELECT (r).* FROM (SELECT %s($1, $2) AS r) AS s', name, source) USING part, job.parts;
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
COMMENT ON FUNCTION minima._store_part IS 'internal: stores a part of a batch job, and records that';

-- Of pairs if k is NULL, and otherwise of neighbours.
CREATE PROCEDURE minima._store_slices(
    target text, query text, size int, shift int, k int, max_distance float8, against text, parts int,
    metric text, lags int4range, min_activity float8
) LANGUAGE plpgsql AS $$
DECLARE
    most_parts CONSTANT int := 100000;
    name text := minima._job_table(target);
    columns regtype := CASE WHEN k IS NULL THEN 'minima.slice_pair' ELSE 'minima.slice_neighbor' END;
    source regproc := CASE WHEN k IS NULL THEN 'minima._held_pairs' ELSE 'minima._held_neighbors' END;
    relation regclass;
    held minima._held_search;
    job minima._job_record;
    wanted minima._job_record;
    waits boolean;
BEGIN
    IF num_nulls(target, query, size, shift, metric, min_activity) > 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'target, query, size, shift, metric and min_activity must not be NULL';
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
    relation := to_regclass(name);
    IF relation IS NOT NULL THEN
        job := minima._same_job(relation, wanted);
        PERFORM minima._check_job_rows(relation, minima._job_of(relation));
        IF job.finished IS NOT NULL AND job.arguments = wanted.arguments THEN
            RAISE NOTICE 'the batch job of % is finished; drop the table to run it again', name;
            RETURN;
        END IF;
    END IF;

    held := minima._hold_search(query, size, shift, k, max_distance, against, metric, lags, min_activity);
    wanted.input := jsonb_build_object('query', held.query, 'against', held.against);
    IF relation IS NULL THEN
        job := ROW(wanted.format, wanted.arguments, wanted.input, coalesce(parts, held.parts), '{}', 0, now(), NULL);
        relation := minima._begin_job(name, columns, job);
    END IF;
    job := minima._same_job(relation, wanted);
    COMMIT AND CHAIN;

    -- First the parts that no other connection is at. Then it waits for those, and does any that were given up.
    FOREACH waits IN ARRAY ARRAY[false, true] LOOP
        FOR part IN 0 .. job.parts - 1 LOOP
            CONTINUE WHEN job.done @> part;
            IF waits THEN PERFORM pg_advisory_xact_lock(relation::oid::int, part); END IF;
            CONTINUE WHEN NOT pg_try_advisory_xact_lock(relation::oid::int, part);
            PERFORM minima._store_part(name, relation, source, part);
            job := minima._job_of(relation);
            COMMIT AND CHAIN;
        END LOOP;
    END LOOP;
    PERFORM minima._release_search();
    COMMIT;
END $$;
COMMENT ON PROCEDURE minima._store_slices IS 'internal: call store_slice_pairs or store_slice_neighbors';

CREATE PROCEDURE minima.store_slice_pairs(
    target text, query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    parts int DEFAULT NULL, metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) LANGUAGE plpgsql AS $$
BEGIN
    CALL minima._store_slices(target, query, size, shift, NULL, max_distance, against, parts, metric, lags, min_activity);
END $$;
COMMENT ON PROCEDURE minima.store_slice_pairs IS 'fills a table with slice_pairs, a part at a time; call it again to resume';

CREATE PROCEDURE minima.store_slice_neighbors(
    target text, query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, parts int DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0
) LANGUAGE plpgsql AS $$
BEGIN
    IF k IS NULL THEN RAISE invalid_parameter_value USING MESSAGE = 'k must not be NULL'; END IF;
    CALL minima._store_slices(target, query, size, shift, k, max_distance, against, parts, metric, lags, min_activity);
END $$;
COMMENT ON PROCEDURE minima.store_slice_neighbors IS
    'fills a table with slice_neighbors, a part at a time; call it again to resume';
