CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

CREATE FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32') RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_pack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.pack IS 'numbers as a bytea of little-endian uint8, int32, float32 or float64';

CREATE FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32') RETURNS float8[]
    AS 'MODULE_PATHNAME', 'minima_unpack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.unpack IS 'the numbers in a bytea of little-endian uint8, int32, float32 or float64';

CREATE FUNCTION minima.cosine_similarity(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_similarity' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.cosine_similarity IS 'the cosine of the angle between two float vectors; 0 if either is all zeros';

CREATE FUNCTION minima.cosine_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.cosine_distance IS '1 minus the cosine similarity of two float vectors';

CREATE FUNCTION minima.l2_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l2_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.l2_distance IS 'the Euclidean distance of two float vectors';

CREATE FUNCTION minima.l1_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l1_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.l1_distance IS 'the sum of the absolute differences of two float vectors';

CREATE FUNCTION minima.inner_product(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_inner_product' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima.inner_product IS 'the dot product of two float vectors';

-- slices.sql gives the reasons for the properties of functions that take a query, and for the wrapper.

CREATE FUNCTION minima.vector_neighbors(
    query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL
) RETURNS SETOF minima.vector_neighbor
    AS 'MODULE_PATHNAME', 'minima_vector_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.vector_neighbors IS 'the exact k nearest float vectors of each float vector';

CREATE FUNCTION minima._vector_pairs(text, float8, text, text) RETURNS SETOF minima.vector_pair
    AS 'MODULE_PATHNAME', 'minima_vector_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima._vector_pairs IS 'internal: call vector_pairs';

CREATE FUNCTION minima.vector_pairs(
    query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL
) RETURNS SETOF minima.vector_pair
    AS 'SELECT (r).* FROM (SELECT minima._vector_pairs($1, $2, $3, $4) AS r) AS s'
    LANGUAGE sql STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
COMMENT ON FUNCTION minima.vector_pairs IS 'every pair of float vectors within max_distance';
