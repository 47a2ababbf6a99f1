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

