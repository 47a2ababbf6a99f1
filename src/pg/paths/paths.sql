-- once: 0.1.0
CREATE TYPE minima.graph;

--- reads and checks a graph's text form
FUNCTION minima.graph_in(cstring) RETURNS minima.graph IMMUTABLE STRICT PARALLEL SAFE COST 1000;
--- a graph's text form: its binary form in base64
FUNCTION minima.graph_out(minima.graph) RETURNS cstring IMMUTABLE STRICT PARALLEL SAFE COST 1000;
--- reads and checks a graph's binary form
FUNCTION minima.graph_recv(internal) RETURNS minima.graph IMMUTABLE STRICT PARALLEL SAFE COST 1000;
--- a graph's binary form
FUNCTION minima.graph_send(minima.graph) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 1000;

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

-- once: 0.3.0
CREATE TYPE minima.cost_row AS (start_vid bigint, costs float8[], lengths float8[]);

--- the operator =
FUNCTION minima._graph_equal(a minima.graph, b minima.graph) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE COST 100;

--- the hash function of graph_ops
FUNCTION minima._graph_hash(graph minima.graph) RETURNS int IMMUTABLE STRICT PARALLEL SAFE COST 100;

-- Logical replication, DISTINCT and GROUP BY find a type's equality through its operator class.
-- once: 0.2.0
CREATE OPERATOR minima.= (
    LEFTARG = minima.graph, RIGHTARG = minima.graph, FUNCTION = minima._graph_equal,
    COMMUTATOR = OPERATOR(minima.=), RESTRICT = eqsel, JOIN = eqjoinsel, HASHES
);
COMMENT ON OPERATOR minima.= (minima.graph, minima.graph) IS 'whether two graphs have the same vertices and edges';
CREATE OPERATOR CLASS minima.graph_ops DEFAULT FOR TYPE minima.graph USING hash AS
    OPERATOR 1 minima.=, FUNCTION 1 minima._graph_hash(minima.graph);

--- the number of a graph's vertices, edges and bytes
FUNCTION minima.graph_info(graph minima.graph) RETURNS minima.graph_size IMMUTABLE STRICT PARALLEL SAFE COST 100;

--- the result of graph_agg
FUNCTION minima._graph_agg_finish(internal) RETURNS minima.graph IMMUTABLE PARALLEL SAFE COST 10000;

--- the graph of a map: rows in which 0 is free, or a Moving AI map
FUNCTION minima.grid(map text, diagonal boolean DEFAULT false) RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000 SYMBOL grid_of_text;
--- the graph of a map: rows in which 0 is free, or a Moving AI map
FUNCTION minima.grid(cells int[], diagonal boolean DEFAULT false) RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000 SYMBOL grid_of_array;

--- the graph of a raster of costs, in which NULL is a wall
FUNCTION minima.cost_grid(costs float8[], diagonal boolean DEFAULT false) RETURNS minima.graph
    IMMUTABLE STRICT PARALLEL SAFE COST 10000;

-- Another version of METIS may give another order.
--- the same graph with an order of contraction, for much faster routes and matrices
FUNCTION minima.contract(graph minima.graph) RETURNS minima.graph STABLE STRICT PARALLEL RESTRICTED COST 1000000;

--- the same graph with banned or costly turns
FUNCTION minima.with_turns(graph minima.graph, restrictions text, u_turn_cost float8 DEFAULT 'Infinity')
    RETURNS minima.graph
    STABLE STRICT PARALLEL UNSAFE COST 100000;

--- a picture of a map with a route on it
FUNCTION minima.grid_svg(map text, nodes bigint[]) RETURNS text IMMUTABLE STRICT PARALLEL SAFE COST 10000;

DEFINE @edge AS
    id bigint, source bigint, target bigint, cost float8
    id bigint, source bigint, target bigint, cost float8, reverse_cost float8;

--- a step of graph_agg
FUNCTION minima._graph_agg_add(state internal, @edge) RETURNS internal IMMUTABLE PARALLEL SAFE COST 10;

-- Its state is outside work_mem's accounts; SSPACE keeps the planner from holding many at once.
--- the graph of a group's edges
AGGREGATE minima.graph_agg(@edge) (
    SFUNC = minima._graph_agg_add, STYPE = internal, SSPACE = 1048576,
    FINALFUNC = minima._graph_agg_finish, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
);

-- once: 0.3.0
CREATE TYPE minima.edge_row AS (id bigint, source bigint, target bigint, cost float8, reverse_cost float8);
CREATE OPERATOR CLASS minima.edge_ops DEFAULT FOR TYPE minima.edge_row USING minima AS STORAGE minima.edge_row;
COMMENT ON OPERATOR CLASS minima.edge_ops USING minima IS 'serves the edge queries of a table of roads';

-- Not STRICT, since a row with NULL must reach the index.
--- a row of a table of roads, for CREATE INDEX ... USING minima
FUNCTION minima.edge(id bigint, source bigint, target bigint, cost float8, reverse_cost float8 DEFAULT -1)
    RETURNS minima.edge_row IMMUTABLE PARALLEL SAFE LANGUAGE sql
    RETURN ROW(id, source, target, cost, reverse_cost)::minima.edge_row;

--- a digest of an edge query's rows, for the nodes of a proxy
FUNCTION minima._digest(query text) RETURNS text STABLE STRICT PARALLEL UNSAFE COST 1000000;

--- tells the planner the rows of a search of a graph
FUNCTION minima._path_estimates(internal) RETURNS internal IMMUTABLE STRICT PARALLEL SAFE;

-- The searches exist for each way of giving the graph and each way of giving the vertices. All can take a query, which may
-- call anything, and so are PARALLEL UNSAFE. The support function multiplies ROWS by the length of each array of vertices.
DEFINE @on_graph AS STABLE PARALLEL UNSAFE COST @graph_cost SUPPORT minima._path_estimates;
DEFINE @graph | @graph_cost AS
    edges text         | 1000000
    graph minima.graph | 10000;
DEFINE @starts AS
    start_vid bigint
    start_vids bigint[];
DEFINE @routes | @steps | @totals AS
    @starts, end_vid bigint    | 100    | 1
    @starts, end_vids bigint[] | 100    | 1
    pairs text                 | 100000 | 1000;

--- the steps of a shortest path from each start to each end
FUNCTION minima.shortest_path(@graph, @routes, @path_options) RETURNS SETOF minima.path_step @on_graph ROWS @steps;

--- the cost of a shortest path from each start to each end
FUNCTION minima.path_cost(@graph, @routes, @path_options) RETURNS SETOF minima.path_total @on_graph ROWS @totals;

--- a row for each start, with the cost of a shortest path to each end, and its length
STREAMED FUNCTION minima.cost_matrix(@graph, start_vids bigint[], end_vids bigint[], @path_options, lengths text DEFAULT NULL)
    RETURNS SETOF minima.cost_row @on_graph ROWS 1 AKIN TO path_cost;

--- the shortest-path tree of each start within max_cost
FUNCTION minima.reachable(
    @graph, @starts, max_cost float8 DEFAULT NULL, @directed, nearest_only boolean DEFAULT false, @graph_additions,
    inward boolean DEFAULT false
) RETURNS SETOF minima.tree_node @on_graph ROWS 1000;

--- the stretches of edges within max_cost of each start
FUNCTION minima.reachable_edges(@graph, @starts, max_cost float8, @path_options, inward boolean DEFAULT false)
    RETURNS SETOF minima.edge_stretch @on_graph ROWS 1000;

--- the steps of a shortest route through some vertices, in their order
FUNCTION minima.path_via(@graph, vids bigint[], @path_options) RETURNS SETOF minima.via_step @on_graph ROWS 100;

--- the cheapest order in which to visit up to 22 vertices
FUNCTION minima.tour(@graph, vids bigint[], round_trip boolean DEFAULT true, @path_options)
    RETURNS SETOF minima.tour_stop @on_graph ROWS 1;

--- a short order in which to visit up to 2,000 vertices
FUNCTION minima.short_tour(@graph, vids bigint[], round_trip boolean DEFAULT true, @path_options, end_vid bigint DEFAULT NULL)
    RETURNS SETOF minima.tour_stop @on_graph ROWS 1 AKIN TO tour;

--- the steps of the k cheapest paths without loops
FUNCTION minima.k_shortest_paths(@graph, start_vid bigint, end_vid bigint, k int, @path_options)
    RETURNS SETOF minima.alternative_step @on_graph ROWS 500;

--- each vertex with the smallest one of its connected component
FUNCTION minima.graph_components(@graph, strong boolean DEFAULT false, changes text DEFAULT NULL)
    RETURNS SETOF minima.vertex_component @on_graph ROWS 100000;

RETIRED shortest_path, path_cost, reachable WITHOUT changes;
