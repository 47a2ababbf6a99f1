-- A condition that has an index of its own becomes a mask, and policies are tested inside the scan. The rows are those
-- of a query that no minima index serves, which is one with something appended to the column.
\pset format unaligned
\pset tuples_only on
SET search_path = public, minima;
SET jit = off;
CREATE ROLE regress_minima_tenant;
CREATE TABLE items WITH (autovacuum_enabled = off) AS
SELECT i AS id, i % 500 AS tenant, i % 7 AS day, pack(ARRAY[sin(i), cos(3 * i)] || array_fill(0::float8, ARRAY[200])) AS v
FROM generate_series(1, 30000) AS i;
CREATE INDEX ON items (tenant);
CREATE INDEX ON items USING minima (v float_ops);
ANALYZE items;
GRANT SELECT, UPDATE ON items TO regress_minima_tenant;

-- The query's plan nodes, and whether its rows are right. In it, % stands for the column.
CREATE FUNCTION check_lookup(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
    is_right boolean;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || replace(query, '%', 'items.v') INTO plan;
    EXECUTE format('SELECT count(*) > 0 AND array_agg(q::text) = ARRAY(SELECT q::text FROM (%s) AS q) FROM (%s) AS q',
                   replace(query, '%', $q$items.v || ''$q$), replace(query, '%', 'items.v')) INTO is_right;
    RETURN format('%s: gate %s, mask %s', is_right, plan::text LIKE '%Minima Lookup%',
                  plan @? '$.** ? (@."Node Type" == "Custom Scan").Plans[1] ? (@."Node Type" like_regex "Bitmap")');
END $$;
CREATE FUNCTION point_at(x float8) RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN pack(ARRAY[x, 0.3] || array_fill(0::float8, ARRAY[200]));

EXPLAIN (COSTS off) SELECT id FROM items WHERE tenant < 20 ORDER BY l2_distance(v, current_setting('app.query')::bytea) LIMIT 10;
SELECT check_lookup(format('SELECT id FROM items WHERE %s ORDER BY l2_distance(%%, point_at(0.1)) LIMIT 10', condition)), condition
FROM unnest(ARRAY['tenant < 400', 'tenant < 20', 'tenant < 20 AND day = 3', 'tenant < 10 OR tenant > 490',
                  'tenant < 20 AND now() IS NOT NULL']) AS condition;

-- Masks that turn out to have a few rows, or fewer than the LIMIT.
SELECT check_lookup(format('SELECT id FROM items WHERE tenant < (SELECT %s) AND tenant < 60 ORDER BY l2_distance(%%, point_at(0.1)) LIMIT 70', last))
FROM unnest('{1, 3}'::int[]) AS last;

-- Rescans, with a mask that changes and one that stays.
SELECT check_lookup(format('SELECT i, id, d FROM generate_series(1, 3) AS i, LATERAL (SELECT id, l2_distance(%%, point_at(%s)) AS d
                            FROM items WHERE %s ORDER BY 2 LIMIT 10) AS nearest', x, condition)), x, condition
FROM (VALUES ('i / 4.0', 'tenant < 20'), ('0.1', 'tenant = ANY (ARRAY[i, i + 1, i + 2, 9, 19, 29, 39, 49, 59, 69, 79, 89, 99, 109, 119, 129])')) AS cases (x, condition);

-- Updated rows, a row lock, and a bitmap that has lost its offsets for want of memory.
UPDATE items SET tenant = (tenant + 250) % 500 WHERE day = 1;
UPDATE items SET day = 9 WHERE day = 2;
SET work_mem = '64kB';
SELECT check_lookup('SELECT id FROM items WHERE tenant < 20 ORDER BY l2_distance(%, point_at(0.1)) LIMIT 10 FOR UPDATE');
RESET work_mem;

-- All that EXPLAIN and the statistics count of a lookup.
CREATE FUNCTION counts_of(x float8) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    counters CONSTANT text := $q$SELECT array_agg(n ORDER BY oid, place) FROM pg_class, unnest(ARRAY[pg_stat_get_xact_numscans(oid),
        pg_stat_get_xact_tuples_returned(oid), pg_stat_get_xact_tuples_fetched(oid), pg_stat_get_xact_blocks_fetched(oid)])
        WITH ORDINALITY AS own (n, place) WHERE relname IN ('items', 'items_v_idx', 'members')$q$;
    before bigint[];
    after bigint[];
    plan jsonb;
BEGIN
    EXECUTE counters INTO before;
    EXECUTE format('EXPLAIN (ANALYZE, BUFFERS, TIMING off, FORMAT json) SELECT id FROM items ORDER BY l2_distance(v, %L::bytea) LIMIT 1',
                   point_at(x)) INTO plan;
    EXECUTE counters INTO after;
    RETURN jsonb_build_array(ARRAY(SELECT a - b FROM unnest(after, before) AS own (a, b)),
        ARRAY(SELECT value FROM jsonb_path_query(plan, 'strict $[0].Plan.**') AS node, jsonb_each(node)
              WHERE jsonb_typeof(node) = 'object' AND key ~ 'Actual|Removed|Shared Hit'));
END $$;

-- 2,000 hidden rows lie at 5 and none at -5. The tenant's nearest to both are at 1 and -1.
INSERT INTO items SELECT -i, 499, 0, point_at(5) FROM generate_series(1, 2000) AS i;
VACUUM ANALYZE items;
CREATE TABLE members AS SELECT 'regress_minima_tenant'::name AS member, i AS tenant FROM generate_series(0, 99) AS i;
GRANT SELECT ON members TO regress_minima_tenant;
CREATE FUNCTION is_member(wanted int) RETURNS boolean LANGUAGE plpgsql STABLE COST 1
AS 'BEGIN RETURN EXISTS (SELECT FROM members WHERE tenant = wanted); END';
ALTER TABLE items ENABLE ROW LEVEL SECURITY;
SET minima_test.tenants = 100;
CREATE FUNCTION check_policy(policy text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format('CREATE POLICY own ON items USING (%s)', policy);
    SET ROLE regress_minima_tenant;
    PERFORM counts_of(0);
    result := format('%s, equal counts %s', check_lookup('SELECT id FROM items ORDER BY l2_distance(%, point_at(5)) LIMIT 10'),
                     counts_of(5) = counts_of(-5));
    RESET ROLE;
    DROP POLICY own ON items;
    RETURN result;
END $$;
-- The last two leave a count for each row that they test, so no index serves them.
SELECT check_policy(policy), policy FROM unnest(ARRAY[
    'tenant < 20', $$tenant < current_setting('minima_test.tenants')::int$$, 'tenant + 0 < (SELECT count(*) FROM members)',
    'tenant IN (SELECT tenant FROM members WHERE member = current_user)',
    'is_member(tenant)', '(SELECT count(*) FROM members AS m WHERE m.tenant = items.tenant) > 0']) AS policy;

-- The subqueries of a policy run whether or not a row needs them, and a user's function is never taken for a policy.
CREATE FUNCTION tick(x int) RETURNS int IMMUTABLE LANGUAGE plpgsql
AS $$BEGIN RETURN 0 * set_config('minima_test.ticks', (current_setting('minima_test.ticks')::int + 1)::text, false)::int; END$$;
CREATE FUNCTION traces_of(x float8) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    SET minima_test.ticks = 0;
    EXECUTE format('EXPLAIN (ANALYZE, FORMAT json) SELECT FROM items WHERE l2_distance(v, %L::bytea) < 0.1 AND day = tick(pg_backend_pid())',
                   point_at(x)) INTO plan;
    RETURN format('%s, loops %s, ticks %s', plan::text LIKE '%Minima Lookup%', jsonb_path_query_array(plan, 'strict $.**."Actual Loops"', silent => true),
                  current_setting('minima_test.ticks'));
END $$;
CREATE POLICY own ON items USING (day = (SELECT 0) AND (tenant = (SELECT 1) OR tenant IN (SELECT tenant FROM members)));
SET ROLE regress_minima_tenant;
SELECT traces_of(5) = traces_of(-5), traces_of(5) LIKE 't,%';

-- A condition that joins is no policy either, and a cursor's row can be updated.
SELECT count(q.id) FROM (VALUES (1), (2)) AS one (n) LEFT JOIN (members AS m CROSS JOIN LATERAL (
    SELECT id, coalesce(m.tenant, id) FROM items WHERE l2_distance(v, point_at(sin(7))) < 0.9 AND day = m.tenant AND id + 0 = 7) AS q) ON true;
BEGIN;
DECLARE near CURSOR FOR SELECT id FROM items WHERE l2_distance(v, pack(ARRAY[sin(7), cos(21)] || array_fill(0::float8, ARRAY[200]))) < 1e-9;
FETCH near;
UPDATE items SET id = id WHERE CURRENT OF near RETURNING id;
ROLLBACK;
RESET ROLE;
DROP POLICY own ON items;

-- A user's own condition meets only the rows that the policy passes.
CREATE POLICY own ON items USING (tenant + 0 < 100);
SET ROLE regress_minima_tenant;
SELECT check_lookup('SELECT id FROM items WHERE 1 / (tenant - 499) = 0 ORDER BY l2_distance(%, point_at(5)) LIMIT 10');
RESET ROLE;

DROP TABLE items, members;
DROP ROLE regress_minima_tenant;
DROP FUNCTION check_lookup, check_policy, counts_of, is_member, point_at, tick, traces_of;
