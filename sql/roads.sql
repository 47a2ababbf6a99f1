-- Which edge queries an index of roads serves, and its errors. The costs from 1 to 4 can be read off the edges:
--
--      1 --1:10-- 2 --2:10-- 3 --3:5--> 4        and edge 4 from 1 to 3, a toll road of 12
\i sql/include/try.sql
CREATE TABLE ways (gid int, source int, target bigint, cost_s real, reverse_cost_s numeric, toll boolean);
INSERT INTO ways VALUES (1, 1, 2, 10, 10, false), (2, 2, 3, 10, 10, false), (3, 3, 4, 5, -1, false), (4, 1, 3, 12, 12, true);
CREATE INDEX ON ways USING minima (minima.edge(gid, source, target, cost_s, reverse_cost_s));
CREATE VIEW edges AS SELECT gid AS id, source, target, cost_s AS cost, reverse_cost_s AS reverse_cost FROM ways;

CREATE FUNCTION route(query text, OUT cost float8, OUT by_index boolean) LANGUAGE plpgsql AS $$
BEGIN
    SELECT agg_cost INTO cost FROM minima.path_cost(query, 1, 4);
    SELECT cached INTO by_index FROM minima.last_run();
END $$;

SELECT (route(query)).*, query FROM (VALUES
    ('SELECT gid AS id, source, target, cost_s AS cost, reverse_cost_s AS reverse_cost FROM ways'),
    ('TABLE edges'),
    ('SELECT toll, cost_s::float8 AS cost, reverse_cost_s AS reverse_cost, target, source, gid::bigint AS id FROM ONLY ways'),
    ('SELECT * FROM (TABLE edges) AS e ORDER BY cost'),
    ('SELECT * FROM edges WHERE true'),
    ('SELECT id, source, target, cost FROM edges'),
    ('SELECT id, source, target, reverse_cost AS cost, cost AS reverse_cost FROM edges'),
    ('SELECT id, source, target, 2 * cost AS cost, reverse_cost FROM edges'),
    ('SELECT * FROM edges WHERE id < 4'),
    ('SELECT * FROM edges ORDER BY id LIMIT 3'),
    ('SELECT DISTINCT ON (source) * FROM edges ORDER BY source, id'),
    ('SELECT e.* FROM edges AS e JOIN ways ON id = gid AND NOT toll'),
    ('SELECT *, random() FROM edges'),
    ('SELECT gid AS id, source, target, cost_s AS cost, reverse_cost_s AS reverse_cost FROM ways TABLESAMPLE system (0)'),
    ('TABLE edges UNION ALL VALUES (5, 1, 4, 1, 1)')
) AS queries (query);

-- Each change shows at once.
BEGIN;
DELETE FROM ways WHERE toll;
SELECT * FROM route('TABLE edges');
INSERT INTO ways VALUES (5, 1, 9, 1, 1), (6, 9, 4, 2, 2);
SELECT * FROM route('TABLE edges');
ROLLBACK;
SELECT * FROM route('TABLE edges');
SELECT try($$SELECT minima.path_cost('TABLE edges', 1, 4, changes => 'SELECT 5 AS id, 1 AS cost')$$);
SELECT array_agg(node) FROM minima.graph_components('TABLE edges');

-- A function's query sees the rows as its statement began, also while that statement changes them.
BEGIN;
UPDATE ways SET cost_s = cost_s + (SELECT agg_cost FROM minima.path_cost('TABLE edges', 1, 4 + 0 * gid)) RETURNING cost_s;
ROLLBACK;

-- A partial index with computed costs and no reverse_cost.
CREATE INDEX ON ways USING minima (minima.edge(gid, source, target, cost_s * 2)) WHERE NOT toll AND gid > 0;
SELECT (route('SELECT gid AS id, source, target, cost_s * 2 AS cost FROM ways' || condition)).*, condition FROM (VALUES
    (' WHERE gid > 0 AND toll = false'), (''), (' WHERE NOT toll'), (' WHERE NOT toll AND gid > 1')
) AS conditions (condition);
SELECT bool_and(amvalidate(oid)) FROM pg_opclass WHERE opcname = 'edge_ops';

-- A bad row may be stored, and gives the edge query's error for as long as it is seen.
CREATE FUNCTION errors_with(change text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'INSERT INTO ways VALUES ' || change;
    RETURN QUERY SELECT DISTINCT try(format('SELECT minima.path_cost(%L, 1, 4)', query))
    FROM unnest(ARRAY['TABLE edges', 'TABLE edges OFFSET 0']) AS query;
    DELETE FROM ways WHERE toll IS NULL;
END $$;
SELECT errors_with(change) FROM unnest(ARRAY[
    '(NULL, 1, 2, 1, 1)', '(7, 1, NULL, 1, 1)', '(7, 1, 2, NULL, 1)', '(7, 1, 2, 1, ''NaN''), (8, NULL, 2, 1, 1)'
]) AS change;
SELECT * FROM route('TABLE edges');

-- A child's rows are not in the index.
CREATE TABLE ferries () INHERITS (ways);
INSERT INTO ferries VALUES (9, 1, 4, 3, 3);
SELECT * FROM route('TABLE edges');
DROP TABLE ferries;
SELECT * FROM route('TABLE edges');

-- Privileges and policies.
CREATE ROLE regress_driver;
GRANT SELECT (gid, source, target, cost_s) ON ways TO regress_driver;
\set direct '''SELECT gid AS id, source, target, cost_s AS cost, reverse_cost_s AS reverse_cost FROM ways'''
SET ROLE regress_driver;
SELECT try(format('SELECT route(%L)', query)) FROM unnest(ARRAY[:direct, 'TABLE edges']) AS query;
RESET ROLE;
GRANT SELECT ON edges TO regress_driver;
SET ROLE regress_driver;
SELECT * FROM route('TABLE edges');
RESET ROLE;
GRANT SELECT (reverse_cost_s) ON ways TO regress_driver;
ALTER TABLE ways ENABLE ROW LEVEL SECURITY;
CREATE POLICY no_tolls ON ways USING (NOT toll);
SET ROLE regress_driver;
SELECT * FROM route(:direct);
RESET ROLE;
SELECT * FROM route(:direct);

-- Temporary tables, materialized views and no rows.
CREATE TEMPORARY TABLE own_edges AS TABLE edges;
CREATE MATERIALIZED VIEW kept_edges AS TABLE edges;
CREATE INDEX ON own_edges USING minima (minima.edge(id, source, target, cost, reverse_cost));
CREATE INDEX ON kept_edges USING minima (minima.edge(id, source, target, cost, reverse_cost));
SELECT (route('TABLE ' || name)).* FROM unnest(ARRAY['own_edges', 'kept_edges']) AS name;
TRUNCATE own_edges;
SELECT * FROM route('TABLE own_edges');
REFRESH MATERIALIZED VIEW kept_edges WITH NO DATA;
SELECT try($$SELECT route('TABLE kept_edges')$$);

SET client_min_messages = warning;
DROP TABLE ways CASCADE;
DROP FUNCTION try, route, errors_with;
DROP ROLE regress_driver;
