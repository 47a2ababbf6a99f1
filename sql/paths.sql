-- Small graphs whose answers can be read off their edges.
--
--      -5 --1--> 2 --2--> 9000000000 <==0==> 4        7 --1--> 8
--       '-----------10------------^
CREATE TABLE e (id int, source bigint, target bigint, cost numeric, reverse_cost real);
INSERT INTO e VALUES
    (1, -5, 2, 1, -1), (2, 2, 9000000000, 2, 'Infinity'), (3, -5, 9000000000, 10, -1), (4, 9000000000, 4, 0, 0),
    (5, 7, 8, 1, -1),
    (6, -5, 2, 1.5, -1), (7, 2, -5, -1, 1),  -- parallel to edge 1: dearer, and as cheap with a greater id
    (8, 2, 2, 0, 0),                         -- a loop
    (9, 20, 21, -1, -1);                     -- no way at all
CREATE TABLE g AS SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS g FROM e;

-- 8 vertices and 8 edges: 56 + 8 * 8 + 8 * 32 bytes.
SELECT (minima.graph_info(g)).* FROM g;

SELECT * FROM minima.shortest_path('TABLE e', -5, 4);
SELECT * FROM minima.shortest_path('SELECT * FROM e ORDER BY id DESC', -5, 2);
SELECT p.* FROM g, minima.shortest_path(g, 4, -5, directed => false) AS p;

-- Ascending, without repeats; unknown and unreachable vertices, and a start that is its end, give no row.
SELECT c.* FROM g, minima.path_cost(g, ARRAY[7, 2, 999, -5, 2], ARRAY[8, 4, 2, 999]) AS c;
SELECT c.* FROM g, minima.path_cost(graph => g, start_vid => -5, end_vids => ARRAY[2, 4]) AS c;
SELECT * FROM minima.path_cost(edges => 'TABLE e', start_vids => ARRAY[-5, 2], end_vid => 4);
SELECT * FROM minima.path_cost('TABLE e', 'SELECT * FROM (VALUES (8, 7), (4, -5), (8, 7), (7, 8)) AS p (target, source)');
-- Without reverse_cost, edge 4 leads one way.
SELECT count(*) FROM minima.path_cost('SELECT id, source, target, cost FROM e', 4, 9000000000);

-- max_cost is inclusive. Vertex 20 is known, though no way leads from it.
SELECT r.* FROM g, minima.reachable(g, ARRAY[-5, 20, 999], 3) AS r;
SELECT r.* FROM g, minima.reachable(g, ARRAY[-5, 4], directed => false, nearest_only => true) AS r;
-- Vertex 2 is as near to 1 as to 3, and goes to the smaller.
SELECT start_vid, node
FROM minima.reachable('SELECT * FROM (VALUES (1, 3, 2, 1), (2, 1, 2, 1)) AS e (id, source, target, cost)', ARRAY[3, 1], nearest_only => true);

-- Nothing in, nothing out.
SELECT (SELECT count(*) FROM minima.shortest_path('SELECT * FROM e WHERE false', 1, 2)) AS no_edges,
       (SELECT count(*) FROM minima.shortest_path('TABLE e', '{}'::bigint[], 2)) AS no_starts,
       (SELECT count(*) FROM minima.shortest_path('TABLE e', 'SELECT source, target FROM e WHERE false')) AS no_pairs,
       (SELECT count(*) FROM minima.reachable(NULL::minima.graph, 2)) AS null_graph,
       (SELECT count(*) FROM minima.reachable('TABLE e', 2, directed => NULL)) AS null_option,
       (SELECT minima.graph_agg(id, source, target, cost) IS NULL FROM e WHERE false) AS no_rows;

-- The same edges in any order give the same value, and its text reads back.
SELECT minima.graph_agg(id, source, target, cost, reverse_cost ORDER BY id DESC)::text = (SELECT g::text FROM g) AS same,
       (SELECT g::text::minima.graph::text = g::text FROM g) AS reads_back
FROM e;

-- A hashed aggregate is finished again at each rescan. Each edge i leads from i to i + 1, at cost i.
SET enable_sort = off;
SELECT v, (SELECT min(agg_cost)
           FROM (SELECT minima.graph_agg(i, i, i + 1, i) AS g FROM generate_series(1, 9) AS i GROUP BY i % 2) AS s,
                minima.path_cost(g, v, v + 1))
FROM generate_series(1, 3) AS v;
RESET enable_sort;

-- A numeric beyond the range of float8 is infinite, or 0.
SELECT * FROM minima.path_cost('SELECT 1 AS id, 1 AS source, 2 AS target, 1e400 AS cost, 1e-400 AS reverse_cost', ARRAY[1, 2], ARRAY[1, 2]);

-- Format version 1, put together by hand: edge 3 from vertex 1 to vertex 2, at cost 1 and no way back.
SELECT minima.graph_send(minima.graph_agg(3, 1, 2, 1)) = header || sha256(header || body) || body AS as_documented
FROM decode('01000000 0200000000000000 0100000000000000', 'hex') AS header,
     decode('0100000000000000 0200000000000000 0300000000000000 00000000 01000000 000000000000f03f 000000000000f0bf', 'hex') AS body
GROUP BY header, body;

-- Grids. Cells 2 and 3 are consecutive, but rows do not wrap: the way is down, left and left.
--     0 1 2        . # .
--     3 4 5        . . .
SELECT node, edge, agg_cost FROM minima.shortest_path(minima.grid(E'0 1 0\n0 0 0'), 2, 3);
-- A diagonal step needs both cells beside it free.
SELECT * FROM minima.path_cost(minima.grid(E'010\n000', diagonal => true), 0, 4)
UNION ALL SELECT * FROM minima.path_cost(minima.grid(E'000\n000', diagonal => true), 0, 4);
SELECT minima.grid(ARRAY[[0, 7, 0], [0, 0, 0]])::text = minima.grid(E'type octile\nheight 2\nwidth 3\nmap\n.@.\n...')::text AS same;
-- A wall is no vertex.
SELECT (minima.graph_info(minima.grid('11'))).*, (SELECT count(*) FROM minima.reachable(minima.grid('11'), 0));
\pset format unaligned
SELECT minima.grid_svg(E'011\n000', ARRAY[0, 3, 4]);

DROP TABLE e, g;
