-- once: 0.1.0
CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

CREATE OR REPLACE FUNCTION minima.cosine_similarity(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_similarity' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('cosine_similarity',
    'the cosine of the angle between two float vectors; 0 if either is all zeros');

CREATE OR REPLACE FUNCTION minima.cosine_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_cosine_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('cosine_distance', '1 minus the cosine similarity of two float vectors');

CREATE OR REPLACE FUNCTION minima.l2_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l2_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('l2_distance', 'the Euclidean distance of two float vectors');

CREATE OR REPLACE FUNCTION minima.l1_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_l1_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('l1_distance', 'the sum of the absolute differences of two float vectors');

CREATE OR REPLACE FUNCTION minima.inner_product(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_inner_product' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('inner_product', 'the dot product of two float vectors');

-- slices.sql gives the reasons for the properties of functions that take a query.

CREATE OR REPLACE FUNCTION minima.vector_neighbors(
    query text, k int DEFAULT 1, metric text DEFAULT 'cosine', max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL
) RETURNS SETOF minima.vector_neighbor
    AS 'MODULE_PATHNAME', 'minima_vector_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish('vector_neighbors', 'the exact k nearest float vectors or hashes of each one');
CALL minima._publish_twin('vector_neighbors');

CREATE OR REPLACE FUNCTION minima._vector_pairs(
    query text, max_distance float8, metric text DEFAULT 'cosine', against text DEFAULT NULL
) RETURNS SETOF minima.vector_pair
    AS 'MODULE_PATHNAME', 'minima_vector_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('vector_pairs', 'every pair of float vectors or hashes within max_distance');
CALL minima._publish_twin('vector_pairs');

CREATE OR REPLACE FUNCTION minima.vector_groups(query text, max_distance float8, metric text DEFAULT 'cosine')
    RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_vector_groups' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('vector_groups', 'the groups of float vectors or hashes that pairs within max_distance connect');
CALL minima._publish_twin('vector_groups');

