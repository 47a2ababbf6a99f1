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

