-- Each new routine gets the owner and the privileges of its released namesake. PostgreSQL would take a script's grants for
-- the extension's own, and leave them out of dumps. _run_outside_script has them count as the administrator's.
CREATE PROCEDURE minima._run_outside_script(statement text) LANGUAGE c AS 'MODULE_PATHNAME', 'minima_run_outside_script';

DO $$
DECLARE
    heir regprocedure;
    elder regprocedure;
    statement text;
BEGIN
    FOR heir, elder IN VALUES
        @heirs
    LOOP
        EXECUTE format('ALTER ROUTINE %s OWNER TO %s', heir, (SELECT proowner::regrole FROM pg_proc WHERE oid = elder));
        FOR statement IN
            SELECT format(CASE WHEN oid = heir THEN 'REVOKE ALL ON ROUTINE %s FROM %s'
                               WHEN is_grantable THEN 'GRANT EXECUTE ON ROUTINE %s TO %s WITH GRANT OPTION'
                               ELSE 'GRANT EXECUTE ON ROUTINE %s TO %s' END,
                          heir, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
            FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) WITH ORDINALITY
            WHERE oid IN (heir, elder) AND EXISTS (SELECT FROM pg_proc WHERE oid IN (heir, elder) AND proacl IS NOT NULL)
            ORDER BY oid = elder, ordinality
        LOOP
            CALL minima._run_outside_script(statement);
        END LOOP;
    END LOOP;
END $$;

DROP PROCEDURE minima._run_outside_script;
