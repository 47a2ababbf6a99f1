-- Sides of the road, routes through stops, matrices and short tours. The answers can be read off these edges, each shown
-- as id:cost. Edge 5 is one way, from 2 to 5, and 7 is a dead end.
--
--      1 --1:10-- 2 --2:10-- 3
--      |          v          |
--     4:12       5:4        6:8
--      |          v          |
--      4 --7:10-- 5 --8:20-- 6 --9:6-- 7
\i sql/include/try.sql
CREATE TABLE e (id, source, target, cost, reverse_cost, length) AS VALUES
    (1, 1, 2, 10, 10, 100), (2, 2, 3, 10, 10, 100), (4, 1, 4, 12, 12, 300), (5, 2, 5, 4, -1, 300), (6, 3, 6, 8, 8, 300),
    (7, 4, 5, 10, 10, 100), (8, 5, 6, 20, 20, 100), (9, 6, 7, 6, 6, 50);
CREATE INDEX ON e USING minima (minima.edge(id, source, target, cost, reverse_cost));
CREATE TABLE doors (pid, edge_id, fraction, side, driving_side) AS VALUES
    (1, 1, 0.5, 'r', 'r'), (2, 1, 0.5, 'L', 'r'), (3, 1, 0.2, 'l', 'l'), (4, 5, 0.5, 'l', 'r'), (5, 9, 0.5, NULL, 'r'), (6, 9, 0.5, 'r', 'r');
CREATE TABLE g AS
SELECT plain, minima.with_turns(plain, 'SELECT ARRAY[1, 5] AS path, -1 AS cost') AS banning,
       minima.with_turns(plain, 'SELECT ARRAY[1, 2, 6] AS path, 7 AS cost', u_turn_cost => 3) AS costly
FROM (SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS plain FROM e) AS s;

-- Door 2 is across the road from door 1, so the way there turns at vertex 2. On a one-way street the side does not count.
SELECT * FROM minima.cost_matrix('TABLE e', '{1, -1, -2}', '{-1, -2, -3, -4, 2}', points => 'TABLE doors');
SELECT costs FROM minima.cost_matrix('TABLE e', '{1, -1}', '{-1, -2}', directed => false, points => 'TABLE doors');
SELECT array_agg(node ORDER BY seq) FROM minima.shortest_path('TABLE e', -1, -2, points => 'TABLE doors');
SELECT array_agg(node ORDER BY seq) FROM minima.k_shortest_paths('TABLE e', -1, -2, 1, points => 'TABLE doors');
SELECT edge, from_fraction, to_fraction FROM minima.reachable_edges('TABLE e', -2, 4, points => 'TABLE doors');
-- Without a pid the rows are numbered.
SELECT agg_cost FROM minima.path_cost('TABLE e', -1, -2, points => 'SELECT 2 AS edge_id, f AS fraction, ''b''::char(3) AS side FROM unnest(ARRAY[0.1, 0.7]) AS f');
SELECT try(format('SELECT minima.path_cost(''TABLE e'', 1, -1, points => %L)', 'SELECT 1 AS edge_id, 0.5 AS fraction, ' || more))
FROM unnest(ARRAY[$$'l' AS side$$, $$'left' AS side, 'r' AS driving_side$$, $$'r'::"char" AS side, '' AS driving_side$$, '1 AS side']) AS more;

-- The ban from edge 1 into 5 reaches across the stop at 2, and so does a restriction of three edges.
CREATE FUNCTION drive(graph minima.graph, stops bigint[]) RETURNS text BEGIN ATOMIC
    SELECT string_agg(DISTINCT route, ' or ') FROM unnest(ARRAY[graph, minima.contract(graph)]) AS own, LATERAL (
        SELECT format('%s: %s', array_agg(edge ORDER BY seq) FILTER (WHERE edge > 0), max(agg_cost)) AS route
        FROM minima.path_via(own, stops, points => 'TABLE doors')) AS s;
END;
SELECT drive(plain, '{1, 2, 5}'), drive(banning, '{1, 2, 5}'), drive(costly, '{1, 2, 3, 6}') FROM g;
-- Turning around costs 3, or is done only where nothing else leads on: in the dead end, at a vertex or a door.
SELECT drive(costly, '{3, 6, 3}'), drive(banning, '{3, 6, 3}'), drive(banning, '{6, 7, 7, 6}'), drive(banning, '{6, -5, 6}') FROM g;
-- A door with a side is left in the direction in which it was reached.
SELECT drive(costly, '{6, -6, 6}') FROM g;
SELECT try($$SELECT drive(banning, '{6, -6, 6}') FROM g$$);

-- A tour is a route through its stops. Without turns it would be 1, 2, 5 for 14.
SELECT array_agg(node ORDER BY seq), max(agg_cost) FROM g, minima.tour(banning, '{1, 2, 5}', round_trip => false);
SELECT array_agg(node ORDER BY seq), max(agg_cost) FROM minima.short_tour('TABLE e', '{1, 7, 5, 1}');
SELECT end_vid, array_agg(node ORDER BY seq), max(agg_cost)
FROM unnest(ARRAY[1, 3, 5]) AS end_vid, minima.short_tour('TABLE e', '{1, 7, 5}', false, end_vid => end_vid) GROUP BY 1 ORDER BY 1;
SELECT * FROM minima.short_tour('TABLE e', '{1}', end_vid => 7);
SELECT count(*) FROM minima.short_tour('TABLE e', '{}');
SELECT try($$SELECT minima.short_tour('TABLE e', '{1, 2}', end_vid => 99)$$);
SELECT try($$SELECT minima.short_tour('TABLE e', '{1, 7}', end_vid => 2, changes => 'SELECT 9 AS id, 1 AS cost, -1 AS reverse_cost')$$);
SELECT try($$SELECT minima.short_tour('SELECT 1 / 0', ARRAY(SELECT generate_series(1, 2001)))$$);

-- Every second cell of a map of 20 by 20, in both directions. No two stops are closer than 2, and a snake through them is a ring.
SELECT count(*), count(DISTINCT node), max(agg_cost)
FROM minima.short_tour(minima.grid(array_fill(0, ARRAY[20, 20])), ARRAY(SELECT 40 * y + 2 * x FROM generate_series(0, 9) AS x, generate_series(0, 9) AS y));

-- Rows and elements come as given. From 1 to 6 there are ways of 28, 34 and 42; the changes make the first two tie.
SELECT * FROM minima.cost_matrix('TABLE e', '{6, 99, 1, 6}', '{6, 1, 99, 6}', lengths => 'TABLE e');
SELECT costs, lengths FROM g, unnest(ARRAY[plain, minima.contract(plain), minima.contract(costly)]) AS own, minima.cost_matrix(
    own, '{1, -1}', '{6, -4}', changes => 'SELECT 6 AS id, 14 AS cost', points => 'TABLE doors',
    lengths => 'SELECT id, CASE id WHEN 2 THEN 1 ELSE length END AS length FROM e');
SELECT * FROM minima.cost_matrix('TABLE e', '{1}', '{}', lengths => 'TABLE e');
SELECT count(*) FROM minima.cost_matrix('TABLE e', '{}', '{1}');
SELECT try(format($$SELECT minima.cost_matrix('TABLE e', '{1}', '{2}', lengths => %L)$$, query)) FROM unnest(ARRAY[
    'SELECT * FROM e WHERE id <> 8', 'SELECT id, -1 AS length FROM e', 'SELECT 1 AS id, length FROM e', 'SELECT id, NULL::int AS length FROM e'
]) AS query;
-- A deleted road needs no length.
DELETE FROM e WHERE id = 2;
SELECT * FROM minima.cost_matrix('TABLE e', '{1}', '{6}', lengths => 'TABLE e');

DROP FUNCTION try, drive;
DROP TABLE e, doors, g;
