-- The access method, and its operators for slices; classes.sql has the others. These two are internal: the planner
-- writes them in place of the calls that users write. The rows that it gives them as a _lookup bring their own columns;
-- see lookup.hpp. No plan uses that of float_ops, but PostgreSQL cannot take an operator out of a class.

-- once: 0.2.0
CREATE TYPE minima._lookup AS (
    function text, value bytea, column_is_a boolean, nulls_first boolean,
    size int, shift int, max_distance float8, metric text, lags int4range, min_activity float8, seeded boolean
);
CREATE TYPE minima.index_info AS (index regclass, rows bigint, host_bytes bigint, gpu_bytes bigint);

--- the callbacks of the access method
FUNCTION minima._index_method(internal) RETURNS index_am_handler;

--- slices_within as an operator
FUNCTION minima._lookup_matches(data bytea, lookup minima._lookup) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE COST 100;

--- slice_distance as an operator
FUNCTION minima._lookup_distance(data bytea, lookup minima._lookup) RETURNS float8 IMMUTABLE STRICT PARALLEL SAFE COST 10;

--- tells the planner about the functions of two vectors
FUNCTION minima._within_support(internal) RETURNS internal IMMUTABLE STRICT PARALLEL SAFE;

-- once: 0.2.0
CREATE ACCESS METHOD minima TYPE INDEX HANDLER minima._index_method;
CREATE OPERATOR minima.@~ (LEFTARG = bytea, RIGHTARG = minima._lookup, FUNCTION = minima._lookup_matches);
CREATE OPERATOR minima.<@~> (LEFTARG = bytea, RIGHTARG = minima._lookup, FUNCTION = minima._lookup_distance);
CREATE OPERATOR CLASS minima.byte_ops DEFAULT FOR TYPE bytea USING minima AS
    OPERATOR 1 minima.@~ (bytea, minima._lookup),
    OPERATOR 2 minima.<@~> (bytea, minima._lookup) FOR ORDER BY pg_catalog.float_ops;
CREATE OPERATOR CLASS minima.float_ops FOR TYPE bytea USING minima AS
    OPERATOR 3 minima.<@~> (bytea, minima._lookup) FOR ORDER BY pg_catalog.float_ops;

COMMENT ON ACCESS METHOD minima IS 'exact lookups of slices, hashes and float vectors';
COMMENT ON OPERATOR minima.@~ (bytea, minima._lookup) IS 'internal: call slices_within';
COMMENT ON OPERATOR minima.<@~> (bytea, minima._lookup) IS 'internal: order by slice_distance';
COMMENT ON OPERATOR CLASS minima.byte_ops USING minima IS 'serves slices_within, shares_audio, slice_distance and hamming_distance';
COMMENT ON OPERATOR CLASS minima.float_ops USING minima IS 'serves the distances of float vectors';

--- read the view indexes
FUNCTION minima._indexes() RETURNS SETOF minima.index_info VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;

CREATE OR REPLACE VIEW minima.indexes AS SELECT * FROM minima._indexes();
COMMENT ON VIEW minima.indexes IS 'what the engine holds now of this database''s indexes';

-- once: 0.2.0
GRANT SELECT ON minima.indexes TO PUBLIC;
