\set ECHO none
-- Runs a query with and without minima.enable_joins. An error counts as its SQLSTATE, and the order of the rows does not
-- count. `plan` is that of the first run, with what it did.
CREATE FUNCTION joined(query text, OUT plan jsonb, OUT result text, OUT same boolean) LANGUAGE plpgsql AS $$
DECLARE
    results text[];
    is_on boolean;
BEGIN
    FOREACH is_on IN ARRAY '{true, false}'::boolean[] LOOP
        PERFORM set_config('minima.enable_joins', is_on::text, true);
        BEGIN
            EXECUTE format('SELECT count(*) || '' rows '' || md5(coalesce(string_agg(t, '''' ORDER BY t), ''''))
                            FROM (SELECT q::text AS t FROM (%s) AS q) AS texts', query) INTO result;
            IF is_on THEN
                EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
            END IF;
        EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
            result := 'error ' || SQLSTATE;
            IF is_on THEN
                EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
            END IF;
        END;
        results := results || result;
    END LOOP;
    SET LOCAL minima.enable_joins = on;
    SELECT regexp_replace(results[1], ' [0-9a-f]{32}', ''), results[1] = results[2] INTO result, same;
END $$;

-- A property of the plan's first node of that name, as text.
CREATE FUNCTION of_node(plan jsonb, node text, property text DEFAULT 'Custom Plan Provider') RETURNS text LANGUAGE sql
RETURN jsonb_path_query_first(plan, 'strict $.** ? (@."Custom Plan Provider" == $node)', jsonb_build_object('node', node)) ->> property;

-- The result of a query that must be a Minima Join and agree with PostgreSQL's own plan, or what is wrong.
CREATE FUNCTION checked(query text) RETURNS text LANGUAGE sql
RETURN (SELECT CASE WHEN NOT same THEN 'DIFFERS: ' WHEN of_node(plan, 'Minima Join') IS NULL THEN 'not searched: ' ELSE '' END || result
        FROM joined(query));

-- Runs each kind of join of two tables on a condition, and returns those that differ, fail or are not searched. The plain
-- join must have a match. The tables have the columns id, tag and v.
CREATE FUNCTION failing_joins(condition text, left_table text, right_table text DEFAULT NULL) RETURNS SETOF text LANGUAGE sql
BEGIN ATOMIC
    WITH results AS MATERIALIZED (
        SELECT query, checked(query) AS result
        FROM unnest(ARRAY['true', 'a.id < b.id', 'a.tag = b.tag AND a.id <> b.id', '(a.id + b.id) % 3 = 0']) AS more,
            unnest(ARRAY[
                'SELECT a.id, b.id, b.v FROM %s AS a JOIN %s AS b ON %s AND %s',
                'SELECT a.v, a.id, b.id FROM %s AS a LEFT JOIN %s AS b ON %s AND %s',
                'SELECT a.id, b.one FROM %s AS a LEFT JOIN (SELECT *, 1 AS one FROM %s AS t) AS b ON %s AND %s WHERE coalesce(b.tag, 0) < 2',
                'SELECT a.id, b.id FROM %s AS a RIGHT JOIN %s AS b ON %s AND %s',
                'SELECT a.id FROM %s AS a WHERE EXISTS (SELECT FROM %s AS b WHERE %s AND %s)',
                'SELECT a.* FROM %s AS a WHERE NOT EXISTS (SELECT FROM %s AS b WHERE %s AND %s)']) AS shape,
            format(shape, left_table, coalesce(right_table, left_table), more, condition) AS query)
    SELECT query || ': ' || result FROM results
    WHERE result !~ '^\d+ rows$' OR (query ~ 'a JOIN.* ON true' AND result = '0 rows');
END;
\set ECHO all
