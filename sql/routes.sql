-- Contraction, changes, points, turns and the searches beyond one route, on a block of streets whose answers can be read
-- off its edges. Each is shown as id:cost, and edge 5 is one way, from 2 to 5.
--
--      1 --1:10-- 2 --2:10-- 3
--      |          v          |
--     4:12       5:4        6:8
--      |          v          |
--      4 --7:10-- 5 --8:20-- 6 --9:6-- 7          20 --10:1--> 21
\i sql/include/try.sql
CREATE TABLE e (id, source, target, cost, reverse_cost) AS VALUES
    (1, 1, 2, 10, 10), (2, 2, 3, 10, 10), (4, 1, 4, 12, 12), (5, 2, 5, 4, -1), (6, 3, 6, 8, 8),
    (7, 4, 5, 10, 10), (8, 5, 6, 20, 20), (9, 6, 7, 6, 6), (10, 20, 21, 1, -1);
CREATE TABLE p (pid, edge_id, fraction) AS VALUES (1, 1, 0.5), (2, 8, 0.25), (3, 8, 0.75), (4, 5, 0.25), (5, 5, 0.75), (6, 5, 0), (7, 5, 1);
CREATE TABLE g AS SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS plain FROM e;

-- Runs a query with %s for the graph on the plain one and on the contracted one, and gives its rows if they agree.
CREATE FUNCTION on_both(query text, graph text DEFAULT 'plain') RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    template constant text := 'SELECT array_agg(r::text) FROM g, LATERAL (SELECT ' || query || ') AS r';
    plain text[];
    contracted text[];
BEGIN
    EXECUTE format(template, graph) INTO plain;
    EXECUTE format(template, format('minima.contract(%s)', graph)) INTO contracted;
    ASSERT plain IS NOT DISTINCT FROM contracted, format('%s is not %s', contracted, plain);
    RETURN QUERY SELECT unnest(plain);
END $$;

-- The order is a function of the edges, and adds 32 bytes and 4 a vertex to 56 + 9 * 8 + 9 * 32.
SELECT minima.graph_info(minima.contract(plain)),
       minima.contract(minima.contract(plain)) OPERATOR(minima.=)
           (SELECT minima.contract(minima.graph_agg(id, source, target, cost, reverse_cost ORDER BY id DESC)) FROM e),
       minima.contract(plain)::text::minima.graph OPERATOR(minima.=) minima.contract(plain),
       minima.contract(plain) OPERATOR(minima.=) plain
FROM g;
SELECT minima.graph_info(minima.contract(minima.grid('11'))), minima.graph_info(minima.contract(minima.grid('010')));
SELECT on_both('node, edge, agg_cost FROM minima.shortest_path(%s, 5, 2)');
SELECT on_both('* FROM minima.path_cost(%s, ARRAY[1, 7, 21, 99], ARRAY[1, 5, 20])');

-- Changes: a closure, and an opened direction. A cost alone serves each direction that is open, and opens none.
SELECT on_both($$* FROM minima.path_cost(%s, 1, 5, changes => 'SELECT 5 AS id, -1 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, 5, 2, changes => 'SELECT 5 AS id, 4 AS cost, 3 AS reverse_cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, ARRAY[6, 7], ARRAY[6, 7], changes => 'SELECT 9 AS id, -1 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, 5, 2, false, 'SELECT 5 AS id, 7 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, ARRAY[6, 7], ARRAY[6, 7], changes => 'SELECT 9 AS id, 50 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, ARRAY[20, 21], ARRAY[20, 21], changes => 'SELECT 10 AS id, 3 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, 2, 1, false, 'SELECT 1 AS id, -1 AS cost')$$);
SELECT on_both($$* FROM minima.path_cost(%s, 2, 1, false, 'SELECT 1 AS id, 15 AS cost')$$);
SELECT * FROM minima.path_cost('SELECT 1 AS id, 1 AS source, 2 AS target, -1 AS cost, 5 AS reverse_cost', ARRAY[1, 2], ARRAY[1, 2],
                               changes => 'SELECT 1 AS id, 9 AS cost');
SELECT * FROM minima.path_cost('TABLE e', 1, 5, changes => 'SELECT id, cost FROM e WHERE false');

-- Getting to 2 is dearer than coming from it.
SELECT on_both('node, pred, edge, agg_cost FROM minima.reachable(%s, 2, 22, inward => true)');
SELECT on_both('start_vid, node FROM minima.reachable(%s, ARRAY[2, 6], nearest_only => true, inward => true)');

-- Points: across the block; along one edge, and against a one-way one; and at both ends of that.
SELECT on_both($$node, edge, cost, agg_cost FROM minima.shortest_path(%s, -1, -2, points => 'TABLE p')$$);
SELECT on_both($$node, edge, cost, agg_cost FROM minima.shortest_path(%s, -3, -2, points => 'TABLE p')$$);
SELECT on_both($$* FROM minima.path_cost(%s, ARRAY[-4, -5], ARRAY[-4, -5], points => 'TABLE p')$$);
SELECT on_both($$* FROM minima.path_cost(%s, ARRAY[-6, -7], ARRAY[1, 2], points => 'TABLE p')$$);
SELECT on_both($$node, pred, edge, depth, agg_cost FROM minima.reachable(%s, -1, 8, points => 'TABLE p')$$);

-- Turns. With 1 then 5 banned, the way from 1 to 5 is by 4; with that closed too, around the block or by a U-turn at 3.
ALTER TABLE g ADD banning minima.graph;
UPDATE g SET banning = minima.with_turns(plain, 'SELECT ARRAY[1, 5] AS path, -1 AS cost');
SELECT on_both('node, agg_cost FROM minima.shortest_path(%s, 1, 5)', 'banning');
SELECT on_both($$node, agg_cost FROM minima.shortest_path(%s, 1, 5, changes => 'SELECT 4 AS id, -1 AS cost')$$, 'banning');
SELECT on_both($$node, cost FROM minima.shortest_path(%s, 1, 5, changes => 'SELECT 4 AS id, -1 AS cost')$$,
               $$minima.with_turns(plain, 'SELECT ARRAY[1, 5] AS path, -1 AS cost', u_turn_cost => 3)$$);
-- A ban of three edges stops 1 to 6 by 3, but not 2 to 6. Two costs of one turn add up.
SELECT on_both('* FROM minima.path_cost(%s, ARRAY[1, 2], 6)',
               $$minima.with_turns(plain, 'SELECT * FROM (VALUES (ARRAY[1, 2, 6], -1), (ARRAY[5, 8], 1), (ARRAY[5, 8], 2)) AS r (path, cost)')$$);
SELECT minima.contract(banning) OPERATOR(minima.=)
       minima.with_turns(minima.contract(plain), $$SELECT '{1,5}'::smallint[] AS path, 'Infinity'::real AS cost$$) FROM g;

-- Format 2, put together by hand: edge 3 from vertex 1 to vertex 2, U-turns at 1, and the path {3, 3} forbidden.
SELECT minima.graph_send(minima.with_turns(minima.graph_agg(3, 1, 2, 1), 'SELECT ARRAY[3, 3] AS path, -5 AS cost', 1))
       = header || sha256(header || body) || body
FROM decode('02000000 0200000000000000 0100000000000000', 'hex') AS header,
     decode('0100000000000000 0200000000000000 0300000000000000 00000000 01000000 000000000000f03f 000000000000f0bf'
            '0000000000000000 0100000000000000 0200000000000000 000000000000f03f'
            '000000000000f07f 0200000000000000 0300000000000000 0300000000000000', 'hex') AS body
GROUP BY header, body;

-- Via points keep their order and repeats. A car turns around at the dead end 7, but at 6 it goes around the block.
SELECT on_both('* FROM minima.path_via(%s, ARRAY[6, 7, 7, 6, 7])', 'banning');
SELECT count(*) FROM minima.path_via('TABLE e', ARRAY[1]);

-- The block is cheaper in the direction of the one-way street: 14 + 26 + 34, and not 34 + 26 + 22.
SELECT on_both('* FROM minima.tour(%s, ARRAY[1, 7, 5, 1])');
SELECT on_both($$node, agg_cost FROM minima.tour(%s, ARRAY[-1, 7, -2, 4], false, points => 'TABLE p')$$);
SELECT * FROM minima.tour('TABLE e', ARRAY[3]);

-- There are three ways from 1 to 6. Parallel edges count apart.
SELECT on_both('path_id, array_agg(node), max(agg_cost) FROM minima.k_shortest_paths(%s, 1, 6, 5) GROUP BY 1 ORDER BY 1');
SELECT * FROM minima.k_shortest_paths('TABLE e UNION ALL SELECT 11, 20, 21, 1, 1', 20, 21, 3);

-- A road that is held as two rows with one id is one road.
SELECT count(DISTINCT path_id) FROM minima.k_shortest_paths('TABLE e UNION ALL SELECT 10, 21, 20, 1, -1', 20, 21, 3, directed => false);

-- With turns, eight edges at a vertex are too many for a hierarchy. The graph is searched without one.
SELECT agg_cost FROM minima.path_cost(minima.contract(minima.with_turns(
    minima.grid(array_fill(0, ARRAY[60, 60]), true), 'SELECT ARRAY[0, 4] AS path, -1 AS cost')), 0, 2);

-- Within 13 of vertex 2; and within 8 of getting to point 5, which only comes from vertex 2.
SELECT on_both('edge, from_fraction, to_fraction FROM minima.reachable_edges(%s, 2, 13)');
SELECT on_both($$edge, from_fraction, to_fraction FROM minima.reachable_edges(%s, -5, 8, points => 'TABLE p', inward => true)$$);
-- NULL is no limit: the eight edges that are joined to vertex 2.
SELECT count(DISTINCT edge) FROM minima.reachable_edges('TABLE e', 2, NULL);

SELECT on_both('component, array_agg(node) FROM minima.graph_components(%s) GROUP BY 1 ORDER BY 1');
SELECT on_both($$component, array_agg(node) FROM minima.graph_components(%s, true, 'SELECT 9 AS id, -1 AS cost') GROUP BY 1 ORDER BY 1$$);

-- Cells 0 1 2 above 3 4 5. A diagonal step needs both cells beside it free.
SELECT node, cost FROM minima.shortest_path(minima.cost_grid('{{1, NULL, 5}, {3, 1, 2}}', true), 0, 2);
SELECT agg_cost = 2 * sqrt(2::float8) FROM minima.path_cost(minima.cost_grid('{{1, 9}, {9, 3}}', true), 0, 3);
SELECT minima.cost_grid('{{1, -1, 1}, {1, Infinity, 1}}') OPERATOR(minima.=) minima.grid(E'010\n010');
-- The call in the hint goes around the walls: from cell 0 down, right twice and up, at 1 + 1 + 1 + 1.5.
SELECT minima.grid('{{1, 0, 2}, {1, 1, 1}}'::int[]) IS NOT NULL;
SELECT agg_cost FROM CAST('{{1, 0, 2}, {1, 1, 1}}' AS int[]) AS cells, minima.path_cost(minima.cost_grid(array_replace(cells, 0, NULL)), 0, 2);

-- Errors.
CREATE FUNCTION try_option(name text, query text) RETURNS text LANGUAGE sql
    RETURN try(format('SELECT * FROM g, minima.path_cost(plain, 1, 2, %I => %L)', name, 'SELECT ' || query));
SELECT try_option('changes', '3 AS id, 1 AS cost');
SELECT try_option('changes', '1 AS id, cost FROM e');
SELECT try_option('changes', '1 AS id, NULL::int AS cost');
SELECT try_option('changes', $$1 AS id, 1 AS cost, 'NaN'::real AS reverse_cost$$);
SELECT try_option('changes', '1 AS gid, 1 AS cost');
SELECT try_option('changes', '1 AS id, -1 AS cost, 4 AS reverse_cost_s');
SELECT try($$SELECT * FROM minima.path_cost('SELECT id, source, target, cost, reverse_cost AS "Reverse_Cost" FROM e', 2, 1)$$);
SELECT * FROM minima.path_cost('SELECT *, 0 AS reverse_cost_s FROM e', 2, 1);
-- An id that two edges have is an error once either is within reach: here the edge from 2 to 3, which begins 10 from vertex 1.
SELECT reach, try(format($$SELECT * FROM minima.reachable_edges('TABLE e UNION VALUES (2, 30, 31, 1, 1)', 1, %s)$$, reach))
FROM unnest(ARRAY[10, 11]) AS reach;
SELECT try_option('points', '8 AS pid, 3 AS edge_id, 0.5 AS fraction');
SELECT try_option('points', '8 AS pid, 1 AS edge_id, 1.5 AS fraction');
SELECT try_option('points', '-7 AS pid, 1 AS edge_id, 0.5 AS fraction');
SELECT try_option('points', '8 AS pid, edge_id, fraction FROM p');
SELECT try($$SELECT * FROM minima.path_cost('TABLE e UNION ALL TABLE e', -1, 2, points => 'TABLE p')$$);
CREATE FUNCTION try_turns(query text) RETURNS text LANGUAGE sql
    RETURN try(format('SELECT minima.with_turns(plain, %L) FROM g', 'SELECT ' || query));
SELECT try_turns('ARRAY[1, 3] AS path, 1 AS cost');
SELECT try_turns('ARRAY[1] AS path, 1 AS cost');
SELECT try_turns('ARRAY[1, NULL] AS path, 1 AS cost');
SELECT try_turns($$'1,2'::text AS path, 1 AS cost$$);
SELECT try_turns($$ARRAY[1, 2] AS path, 'NaN'::real AS cost$$);
SELECT try($$SELECT minima.with_turns(minima.graph_agg(i, 0, i, 1), 'SELECT ARRAY[1, 2] AS path, 1 AS cost') FROM generate_series(1, 30000) AS i$$);
SELECT try($$SELECT * FROM minima.path_via('TABLE e', ARRAY[1, 2, 20, 21])$$);
SELECT try($$SELECT * FROM minima.path_via('TABLE e', ARRAY[1, 2, 99])$$);
SELECT try($$SELECT * FROM minima.tour('TABLE e', ARRAY[1, 2, 20])$$);
SELECT try($$SELECT * FROM minima.tour('TABLE e', ARRAY[20, 21])$$);
SELECT try($$SELECT * FROM minima.tour('TABLE e', ARRAY[1, 99])$$);
SELECT try($$SELECT * FROM minima.tour('TABLE e', ARRAY(SELECT generate_series(1, 23)))$$);
SELECT try($$SELECT * FROM minima.k_shortest_paths('TABLE e', 1, 2, 0)$$);
SELECT try($$SELECT minima.cost_grid('{{1, 1}, {NaN, 1}}')$$);
SELECT try($$SELECT minima.cost_grid('{1, 1}')$$);
SELECT try('SELECT minima.contract(minima.graph_agg(i, hashint4(i) % 4000, hashint4(i + 99999) % 4000, 1)) FROM generate_series(1, 40000) AS i');

DROP FUNCTION on_both, try_option, try_turns, try;
DROP TABLE e, p, g;
