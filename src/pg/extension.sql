-- Every function acts with its caller's privileges, so every role may use them.
-- once: 0.1.0
GRANT USAGE ON SCHEMA minima TO PUBLIC;

--- lets a dump of an earlier release grant and revoke the batch jobs
FUNCTION minima._match_procedures_by_name() RETURNS event_trigger;

-- once: 0.3.0
CREATE EVENT TRIGGER minima_grants ON ddl_command_start WHEN TAG IN ('GRANT', 'REVOKE')
    EXECUTE FUNCTION minima._match_procedures_by_name();
