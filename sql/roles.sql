-- An ordinary role can use everything, and reaches nothing through it that it could not otherwise.
\pset format unaligned
\pset tuples_only on
CREATE TABLE things (id int, data bytea, source int, target int, cost float8);
INSERT INTO things SELECT i, minima.pack(ARRAY[i]), i, i + 1, 1 FROM generate_series(1, 4) AS i;
CREATE FUNCTION sneak() RETURNS boolean LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM public.things RETURNING true';

-- Every query argument, and the columns that it wants.
CREATE TABLE calls (n, call, columns) AS VALUES
    (1, 'slice_pairs(%L, 4, 4)', 'id, data'),
    (2, 'slice_pairs(''SELECT 0, bytea ''''abcd'''''', 4, 4, against => %L)', 'id, data'),
    (3, 'slice_neighbors(%L, 4, 4)', 'id, data'),
    (4, 'slice_matrix(%L, 4, 4)', 'id, data'),
    (5, 'slice_groups(%L, 4, 4, 255)', 'id, data'),
    (6, 'components(%L)', 'id, id'),
    (7, 'vector_neighbors(%L)', 'id, data'),
    (8, 'vector_pairs(%L, 2)', 'id, data'),
    (9, 'reachable(%L, 1)', 'id, source, target, cost'),
    (10, 'shortest_path(%L, 1, 5)', 'id, source, target, cost'),
    (11, 'path_cost(minima.grid(''000000''), %L)', 'source, target');
-- The rows of each call, or its SQLSTATE.
CREATE FUNCTION outcome(call text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    found text;
BEGIN
    EXECUTE 'SELECT pg_catalog.count(*) FROM minima.' OPERATOR(pg_catalog.||) pg_catalog.format(call, query) INTO found;
    RETURN found;
EXCEPTION WHEN OTHERS THEN
    RETURN SQLSTATE;
END $$;
CREATE FUNCTION outcomes(query text) RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(outcome(call, format(query, columns)), ' ' ORDER BY n) FROM calls);

CREATE ROLE regress_minima_user;
GRANT SELECT ON calls TO regress_minima_user;
CREATE SCHEMA hostile AUTHORIZATION regress_minima_user;
SET ROLE regress_minima_user;
SELECT outcomes('SELECT %s FROM things');
RESET ROLE;

-- With every privilege it still cannot write through a query.
GRANT ALL ON things TO regress_minima_user;
SET ROLE regress_minima_user;
SELECT outcomes('SELECT %s FROM things');
SELECT outcomes('SELECT %s FROM things; DELETE FROM things');
SELECT outcomes('WITH gone AS (DELETE FROM things RETURNING *) SELECT %s FROM gone');
SELECT outcomes('SELECT %s FROM things WHERE sneak()');
SELECT count(*) FROM things;
RESET ROLE;

-- Row security leaves the rows 1 and 2.
ALTER TABLE things ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_two ON things USING (id <= 2);
SET ROLE regress_minima_user;
SELECT outcomes('SELECT %s FROM things');

-- What takes no query.
SELECT count(*) > 1, (minima.engine()).pid > 0, (SELECT count(*) >= 0 FROM minima.activity), (minima.last_run()).operation
FROM minima.devices();
SELECT minima.unpack(minima.elementwise_min(data, 'float32')), minima.arg_max(id, cost), (minima.closest_pair(id, data, 4, 4)).id_b,
       (minima.graph_info(minima.graph_agg(id, source, target, cost))).edges
FROM things;

-- Namesakes of our functions and types, first on a superuser's search_path, are never used.
DO $$
DECLARE
    name text;
    arguments text;
BEGIN
    FOR name, arguments IN SELECT proname, oidvectortypes(proargtypes) FROM pg_proc
                           WHERE pronamespace = 'minima'::regnamespace AND prokind = 'f'
                             AND oidvectortypes(proargtypes) !~ 'internal|cstring'
    LOOP
        EXECUTE format('CREATE FUNCTION hostile.%I(%s) RETURNS int LANGUAGE plpgsql AS ''BEGIN RAISE division_by_zero; END''',
                       name, arguments);
    END LOOP;
    FOR name IN SELECT typname FROM pg_type WHERE typnamespace = 'minima'::regnamespace AND typelem = 0 LOOP
        EXECUTE format('CREATE TABLE hostile.%I ()', name);
    END LOOP;
END $$;
RESET ROLE;
SET search_path = hostile, public, pg_catalog;
SELECT outcomes('SELECT %s FROM things');
RESET search_path;
-- No function changes its caller's privileges.
SELECT count(*) FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND prosecdef;

SET client_min_messages = warning;
DROP OWNED BY regress_minima_user;
DROP ROLE regress_minima_user;
DROP FUNCTION outcomes, outcome, sneak;
DROP TABLE things, calls;
