-- The access method. Its operators are internal: planner.cpp writes them in place of the calls that users write.

-- once: 0.2.0
CREATE TYPE minima._lookup AS (
    function text, value bytea, column_is_a boolean, nulls_first boolean,
    size int, shift int, max_distance float8, metric text, lags int4range, min_activity float8, seeded boolean
);
CREATE TYPE minima.index_info AS (index regclass, rows bigint, host_bytes bigint, gpu_bytes bigint);

-- once: 0.3.0
ALTER TYPE minima._lookup ADD ATTRIBUTE seconds float8;

CREATE OR REPLACE FUNCTION minima._index_method(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME', 'minima_index_method' LANGUAGE c;
CALL minima._publish('_index_method', 'internal: the callbacks of the access method');

CREATE OR REPLACE FUNCTION minima._lookup_matches(data bytea, lookup minima._lookup) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_lookup_matches' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_lookup_matches', 'internal: slices_within as an operator');

CREATE OR REPLACE FUNCTION minima._lookup_distance(data bytea, lookup minima._lookup) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_lookup_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('_lookup_distance', 'internal: a distance as an operator');

CREATE OR REPLACE FUNCTION minima._within_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_within_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_within_support', 'internal: tells the planner about the functions of two vectors');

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
COMMENT ON OPERATOR minima.<@~> (bytea, minima._lookup) IS 'internal: order by a distance function';
COMMENT ON OPERATOR CLASS minima.byte_ops USING minima IS 'serves slices_within, shares_audio, slice_distance and hamming_distance';
COMMENT ON OPERATOR CLASS minima.float_ops USING minima IS 'serves the distances of float vectors';

CREATE OR REPLACE FUNCTION minima._indexes() RETURNS SETOF minima.index_info
    AS 'MODULE_PATHNAME', 'minima_indexes' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
CALL minima._publish('_indexes', 'internal: read the view indexes');

CREATE OR REPLACE VIEW minima.indexes AS SELECT * FROM minima._indexes();
COMMENT ON VIEW minima.indexes IS 'what the engine holds now of this database''s indexes';

-- once: 0.2.0
GRANT SELECT ON minima.indexes TO PUBLIC;

