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
CALL minima._publish('_path_estimates', 'internal: tells the planner the rows of a search of a graph');

-- The searches, for each way of giving the graph and each way of giving the vertices. All can take a query, which may call
-- anything, and so are PARALLEL UNSAFE. The support function multiplies ROWS by the length of each array of vertices.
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
                ('path_via', 'vids bigint[]', options, 'via_step', 100),
                ('tour', 'vids bigint[]', concat_ws(', ', 'round_trip boolean DEFAULT true', options), 'tour_stop', 1),
                ('k_shortest_paths', 'start_vid bigint, end_vid bigint', concat_ws(', ', 'k int', options), 'alternative_step', 500),
                ('graph_components', NULL, 'strong boolean DEFAULT false, changes text DEFAULT NULL', 'vertex_component', 100000)
        )
        SELECT *, concat_ws(', ', graph, vertices, others) AS arguments FROM graphs, functions
    LOOP
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION minima.%1$I(%2$s) RETURNS SETOF minima.%3$I AS %4$L, %5$L '
            'LANGUAGE c STABLE PARALLEL UNSAFE COST %6$s ROWS %7$s SUPPORT minima._path_estimates',
            f.name, f.arguments, f.result, 'MODULE_PATHNAME', concat('minima_', f.name),
            CASE WHEN f.graph = 'edges text' THEN 1000000 ELSE 10000 END,
            f."rows" * CASE WHEN f.vertices = 'pairs text' THEN 1000 ELSE 1 END);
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
