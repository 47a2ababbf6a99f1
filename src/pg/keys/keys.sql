--- tells the client the type of a query's first column, without running it
FUNCTION minima._id_type(query text) RETURNS regtype STABLE STRICT PARALLEL UNSAFE;
