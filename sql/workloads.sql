-- best_permutation, best_triangle and walk_range on published and hand-worked cases, and their errors.
\i sql/include/try.sql

CREATE VIEW eight AS
SELECT array_agg(costs ORDER BY k) AS costs FROM (
    SELECT k, array_agg(v / (i + 8 - k) ORDER BY i) AS costs
    FROM generate_series(1, 8) AS k,
         unnest('{31.4234, -333.145, 7.1119, 127.001, -12345.7, 2.47, -27.79, 8.888}'::float8[]) WITH ORDINALITY AS u (v, i)
    GROUP BY k) AS positions;
SELECT items, abs(miss - 1.348568803418857) < 1e-12, miss = abs(total + 1500) FROM eight, minima.best_permutation(costs, -1500);
-- The six sums are 6, 11, 5, 9, 7 and 6. Of 7 and 9, which are as near to 8, the order of 9 comes first.
SELECT p.* FROM (VALUES (NULL), (8), (6), (100)) AS t (target), minima.best_permutation('{{4,1,3},{2,0,5},{3,2,2}}', target) AS p;
SELECT minima.best_permutation('[0:0][5:5]={{-2.5}}'), minima.best_permutation(NULL, 1) IS NULL;
SELECT try(format('SELECT minima.best_permutation(%s)', arguments)) FROM unnest(ARRAY[
    $$'{}'$$, $$'{1,2}'$$, $$'{{1,2}}'$$, $$'{{1,2},{NULL,4}}'$$, $$'{{1,2},{NaN,4}}'$$, $$'{{1,Infinity},{3,4}}'$$, $$'{{1e301}}'$$,
    $$'{{1}}', 'NaN'$$, 'array_fill(0, ARRAY[17, 17])']) AS arguments;

SELECT inside FROM minima.best_triangle($$
    SELECT i, p[0]::int, p[1]::int
    FROM unnest('{"(1,7)","(4,0)","(9,4)","(8,8)","(2,4)","(5,5)","(1,1)","(5,2)","(7,6)","(1,4)"}'::point[]) WITH ORDINALITY AS u (p, i)$$);
-- The first of the best is (0, 0), (0, 4) and (4, 0).
SELECT * FROM minima.best_triangle('SELECT i - 10, i / 5, (i % 5)::smallint FROM generate_series(24, 0, -1) AS i');
-- A second point on a corner counts, as does one on an edge; (1, 0) is just outside.
SELECT * FROM minima.best_triangle('VALUES (9, -1073741824, -1073741824), (2, -1073741824, -1073741824),
    (3, 1073741824, 1073741824), (4, -1073741824, 1073741824), (5, 0, 0), (6, 1, 0)');
SELECT minima.best_triangle('SELECT i, i, 2 * i FROM generate_series(1, 9) AS i') IS NULL,
       minima.best_triangle('SELECT 1, 1, 1 WHERE false') IS NULL;
SELECT try(format('SELECT minima.best_triangle(%L)', query)) FROM unnest(ARRAY[
    'SELECT 1, 2', 'SELECT 1, 2, 3, 4', 'SELECT 1, 2.5 AS x, 3', 'SELECT NULL::int, 2, 3', 'SELECT 7, 2, NULL::int',
    'VALUES (7, 1, 1), (7, 2, 2)', 'SELECT 7, -1073741825, 0', 'SELECT generate_series(1, 1e12::bigint), 0, 0']) AS query;

SELECT steps, p, abs(sum(sites * probability) - mean) < 1e-12, abs(sum(probability) - 1) < 1e-14
FROM (VALUES (4, 0.5, 3.375), (10, 0.5, 5.16796875), (100, 0.7, 42.49999408596055)) AS published (steps, p, mean),
     minima.walk_range(steps, p)
GROUP BY steps, p, mean ORDER BY steps;
-- Of the eight walks of three steps, two turn twice and two never.
SELECT * FROM minima.walk_range(3);
SELECT * FROM minima.walk_range(0);
SELECT * FROM minima.walk_range(2, 1);
SELECT count(*) FROM minima.walk_range(NULL);
SELECT try(format('SELECT minima.walk_range(%s)', arguments)) FROM unnest(ARRAY['-1', '10001', '5, 1.01', $$5, 'NaN'$$]) AS arguments;

DROP VIEW eight;
DROP FUNCTION try;
