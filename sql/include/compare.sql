\set ECHO none
-- Counts the rows of the first query, and those that either query has more often than the other.
CREATE FUNCTION compare(found text, expected text, OUT "rows" bigint, OUT differences bigint) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('WITH f AS (%s), e AS (%s)
                    SELECT (SELECT count(*) FROM f), count(*)
                    FROM ((TABLE f EXCEPT ALL TABLE e) UNION ALL (TABLE e EXCEPT ALL TABLE f)) AS d', $1, $2)
    INTO "rows", differences;
END $$;
SET jit = off;  -- compiling the definitions takes longer than running them
\set ECHO all
