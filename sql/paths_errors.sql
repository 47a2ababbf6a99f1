-- Bad input gets an error that names the cause, and the connection goes on working.
\i sql/include/try.sql
CREATE FUNCTION try_edges(columns text) RETURNS text LANGUAGE sql
    RETURN try(format('SELECT * FROM minima.shortest_path(%L, 1, 2)', 'SELECT ' || columns));
\set edges '''SELECT 7 AS id, 1 AS source, 2 AS target, 1 AS cost'''

-- Edge queries.
SELECT try($$SELECT * FROM minima.shortest_path('', 1, 2)$$);
SELECT try_edges('7 AS id, 1 AS source, 2 AS target');
SELECT try_edges('7 AS id, 8 AS id, 1 AS source, 2 AS target, 1 AS cost');
SELECT try_edges($$7 AS id, 'a' AS source, 2 AS target, 1 AS cost$$);
SELECT try_edges($$7 AS id, 1 AS source, 2 AS target, 1 AS cost, true AS reverse_cost$$);
SELECT try_edges('NULL::int AS id, 1 AS source, 2 AS target, 1 AS cost');
SELECT try_edges('7 AS id, 1 AS source, NULL::int AS target, 1 AS cost');
SELECT try_edges('7 AS id, 1 AS source, 2 AS target, 1 AS cost, NULL::float8 AS reverse_cost');
SELECT try_edges($$7 AS id, 1 AS source, 2 AS target, 'NaN'::numeric AS cost$$);
SELECT try('SELECT minima.graph_agg(7, 1, 2, NULL)');
SELECT try($$SELECT minima.graph_agg(7, 1, 2, 1, 'NaN')$$);

-- Vertices and bounds.
SELECT try(format('SELECT * FROM minima.path_cost(%L, ARRAY[1, NULL], 2)', :edges));
SELECT try(format('SELECT * FROM minima.path_cost(%L, %L)', :edges, 'SELECT 1 AS source'));
SELECT try(format('SELECT * FROM minima.path_cost(%L, %L)', :edges, 'SELECT 1 AS source, NULL::int AS target'));
SELECT try(format('SELECT * FROM minima.reachable(%L, 1, -1)', :edges));

-- No value can pose as another graph: this one has the digest of edge 7 and the id 8.
SELECT try(format('SELECT %L::minima.graph', replace(encode(set_byte(minima.graph_send(minima.graph_agg(7, 1, 2, 1)), 68, 8), 'base64'), E'\n', '')));
SELECT try(format('SELECT %L::minima.graph', left(minima.graph_agg(7, 1, 2, 1)::text, -8)));
SELECT try($$SELECT 'SELECT * FROM edges'::minima.graph$$);
SELECT try($$SELECT ''::minima.graph$$);

-- Maps.
SELECT try($$SELECT minima.grid(E'0 0\n0 x')$$);
SELECT try($$SELECT minima.grid(E'0 0\n0')$$);
SELECT try('SELECT minima.grid(ARRAY[0, 0])');
SELECT try('SELECT minima.grid(ARRAY[[0, NULL]])');
SELECT try($$SELECT minima.grid(repeat(repeat('0', 3000) || E'\n', 3000), true)$$);
SELECT try($$SELECT minima.grid_svg('00', ARRAY[0, 2])$$);

SELECT * FROM minima.path_cost(:edges, 1, 2);
DROP FUNCTION try_edges, try;
