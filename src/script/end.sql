
-- Only now has nothing any use for the internal functions and the procedures that were set aside.
DO $$
DECLARE
    obsolete text := (SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc
                      WHERE pronamespace = 'minima'::regnamespace AND starts_with(proname, '_obsolete_'));
BEGIN
    IF obsolete IS NOT NULL THEN EXECUTE 'DROP ROUTINE ' || obsolete; END IF;
END $$;

DROP PROCEDURE minima._publish_twin, minima._publish_stream, minima._publish, minima._inherit, minima._derive;
DROP VIEW minima._released;
DROP TABLE minima._installed;
