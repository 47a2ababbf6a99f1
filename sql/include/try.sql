\set ECHO none
-- Runs a statement, and returns its error's SQLSTATE, message and hint.
CREATE FUNCTION try(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    RETURN SQLSTATE || ' ' || SQLERRM || coalesce(E'\n      ' || nullif(hint, ''), '');
END $$;
\pset format unaligned
\pset tuples_only on
\set ECHO all
