CREATE OR REPLACE FUNCTION minima._id_type(query text) RETURNS regtype
    AS 'MODULE_PATHNAME', 'minima_id_type' LANGUAGE c STABLE STRICT PARALLEL UNSAFE;
CALL minima._publish('_id_type', 'internal: tells the client the type of a query''s first column, without running it');

