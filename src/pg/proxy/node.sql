-- What a node needs for pg_minima_proxy, which is installed only where the calls start.

CREATE OR REPLACE FUNCTION minima._digest(query text) RETURNS text
    AS 'MODULE_PATHNAME', 'minima_digest' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 1000000;
CALL minima._publish('_digest', 'internal: a digest of a query''s rows, in whatever order');

DROP FUNCTION IF EXISTS minima._if_same_rows;

