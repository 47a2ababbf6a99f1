\echo Use "CREATE EXTENSION pg_minima_vector CASCADE" to load this file. \quit

-- A script runs as a superuser, so no other role's object may stand in for a name in it. Names resolve in pg_catalog
-- alone, and the extension's own are written with their schema, which must be the superusers'.
--
-- PostgreSQL parses a whole script before it runs any of it, under the caller's standard_conforming_strings. So no
-- string in a script has a backslash.
SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
    found_fault text;
    its_remedy text;
BEGIN
    SELECT format(fault, name), format(remedy, name) INTO found_fault, its_remedy FROM (
        SELECT 1, nspowner, 'belongs to %s', 'ALTER SCHEMA minima OWNER TO CURRENT_USER'
        FROM pg_namespace WHERE nspname = 'minima'
        UNION ALL
        SELECT 2, grantee, 'lets %s create objects', 'REVOKE CREATE ON SCHEMA minima FROM %s'
        FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'minima' AND privilege_type = 'CREATE'
        UNION ALL
        SELECT 3, proowner, 'holds functions of %s', 'move them to another schema'
        FROM pg_proc WHERE pronamespace = 'minima'::regnamespace
    ) AS rights (rank, role, fault, remedy) LEFT JOIN pg_roles ON oid = role,
        coalesce(quote_ident(rolname), 'PUBLIC') AS name
    WHERE rolsuper IS NOT TRUE ORDER BY rank, name LIMIT 1;
    IF FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = format('the schema minima %s, who is not a superuser', found_fault),
            DETAIL = 'That role could have its own code run in the place of pg_minima''s.',
            HINT = format('Check what the schema holds, and then %s.', its_remedy);
    END IF;
END $$;

-- pgvector's operator classes, for the access method minima. A class serves all distances of its type, also those of
-- pg_minima's functions, so each type has one family. Either extension may be in any schema, and other roles may have
-- objects there. So the two schemas are looked up, and every name is written with its own.

DO $$
DECLARE
    ours CONSTANT regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'pg_minima_vector');
    theirs CONSTANT regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'vector');
    add_operator CONSTANT text :=
        'ALTER OPERATOR FAMILY %s.%s_ops USING minima ADD OPERATOR %s %s.%s (%6$s, %6$s) FOR ORDER BY pg_catalog.float_ops';
    type_name text;
    its_type text;
    distance record;
BEGIN
    IF to_regtype(theirs || '.halfvec') IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'pg_minima_vector needs pgvector 0.7 or later',
            HINT = 'Install that, and run ALTER EXTENSION vector UPDATE.';
    END IF;
    FOREACH type_name IN ARRAY ARRAY['vector', 'halfvec'] LOOP
        its_type := theirs || '.' || type_name;
        EXECUTE format('CREATE OPERATOR FAMILY %s.%s_ops USING minima', ours, type_name);
        FOR distance IN VALUES (3, '<=>', 'cosine'), (4, '<->', 'l2'), (5, '<+>', 'l1'), (6, '<#>', 'ip') LOOP
            EXECUTE format('CREATE OPERATOR CLASS %1$s.%2$s_%3$s_ops %4$s FOR TYPE %5$s USING minima FAMILY %1$s.%2$s_ops AS STORAGE %5$s',
                           ours, type_name, distance.column3, CASE distance.column3 WHEN 'l2' THEN 'DEFAULT' END, its_type);
            EXECUTE format(add_operator, ours, type_name, distance.column1, theirs, distance.column2, its_type);
            EXECUTE format(add_operator, ours, type_name, distance.column1, 'minima', distance.column2, 'real[]');
            EXECUTE format(add_operator, ours, type_name, distance.column1, 'minima', distance.column2, 'float8[]');
        END LOOP;
    END LOOP;
    EXECUTE format('CREATE OPERATOR CLASS %s.bit_hamming_ops FOR TYPE bit USING minima AS STORAGE bit', ours);
    EXECUTE format(add_operator, ours, 'bit_hamming', 7, theirs, '<~>', 'bit');
    EXECUTE format(add_operator, ours, 'bit_hamming', 7, 'minima', '<~>', 'varbit');
END $$;
