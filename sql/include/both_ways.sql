\set ECHO none
-- Runs a query both ways. For an ordered one, select the distance alone or order the ties too.
CREATE FUNCTION both_ways(query text, OUT uses_index boolean, OUT "rows" int, OUT same boolean) LANGUAGE plpgsql AS $$
DECLARE
    whole CONSTANT text := format('SELECT ARRAY(SELECT q::text FROM (%s) AS q)', query);
    plan text;
    found text[];
    expected text[];
BEGIN
    SET LOCAL enable_seqscan = off;
    EXECUTE 'EXPLAIN (FORMAT JSON) ' || whole INTO plan;
    EXECUTE whole INTO found;
    SET LOCAL enable_seqscan = on;
    SET LOCAL enable_indexscan = off;
    SET LOCAL enable_bitmapscan = off;
    EXECUTE whole INTO expected;
    SET LOCAL enable_indexscan = on;
    SET LOCAL enable_bitmapscan = on;
    SELECT plan ~ '"Order By"|@~', cardinality(found), found = expected INTO uses_index, "rows", same;
END $$;
\set ECHO all
