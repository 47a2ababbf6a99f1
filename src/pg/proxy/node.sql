-- What a node needs for pg_minima_proxy, which is installed only where the calls start.

CREATE OR REPLACE FUNCTION minima._digest(query text) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_digest' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 1000000;
CALL minima._publish('_digest', 'internal: a digest of a query''s rows, in whatever order');

-- Being STABLE, it reads in the snapshot of the search that takes its result.
CREATE OR REPLACE FUNCTION minima._if_same_rows(query text, digest text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    IF minima._digest(query) <> digest THEN
        RAISE data_exception USING MESSAGE = format('the nodes do not have the same rows for %L', query),
            HINT = 'Wait for the standbys to catch up. On a table that grows, bound the ids: WHERE id <= 100000.';
    END IF;
    RETURN (query);
END $$;
CALL minima._publish('_if_same_rows', 'internal: the query, provided that its rows have this digest');

