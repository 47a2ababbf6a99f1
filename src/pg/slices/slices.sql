-- once: 0.1.0
CREATE TYPE minima.slice_offsets AS (distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_pair AS (id_a bigint, id_b bigint, distance float8, offset_a int, offset_b int);
CREATE TYPE minima.slice_neighbor AS (
    id_a bigint, id_b bigint, rank int, distance float8, offset_a int, offset_b int
);
CREATE TYPE minima.slice_matrix_row AS (id bigint, distances real[]);
CREATE TYPE minima.group_member AS (id bigint, group_id bigint);

-- once: 0.2.0
CREATE TYPE minima.slice_overlap AS (id_a bigint, id_b bigint, offset_a int, offset_b int, length int, distance float8);

CREATE OR REPLACE FUNCTION minima.slice_distance(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_slice_distance' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100
    SUPPORT minima._within_support;
CALL minima._publish('slice_distance', 'the mean difference a byte of the closest slices of a and b');

CREATE OR REPLACE FUNCTION minima.slice_match(
    a bytea, b bytea, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS minima.slice_offsets
    AS 'MODULE_PATHNAME', 'minima_slice_match' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100
    SUPPORT minima._within_support;
CALL minima._publish('slice_match', 'the distance and offsets of the closest slices of a and b');

CREATE OR REPLACE FUNCTION minima.slices_within(
    a bytea, b bytea, size int, shift int, max_distance float8,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_slices_within' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100
    SUPPORT minima._within_support;
CALL minima._publish('slices_within', 'whether a and b have slices within max_distance');

CREATE OR REPLACE FUNCTION minima.shares_audio(
    a bytea, b bytea, seconds float8 DEFAULT 10, max_distance float8 DEFAULT 1, seeded boolean DEFAULT false
) RETURNS boolean
    AS 'MODULE_PATHNAME', 'minima_shares_audio' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100
    SUPPORT minima._within_support;
CALL minima._publish('shares_audio', 'whether two Chromaprint fingerprints have that many seconds of sound in common',
    'slices_within');

-- Functions that take a query are PARALLEL UNSAFE, since the query may call anything. Their cost keeps the planner from
-- repeating them in a loop, yet stays below jit_above_cost.

CREATE OR REPLACE FUNCTION minima.slice_neighbors(
    query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL,
    against text DEFAULT NULL, part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_neighbor
    AS 'MODULE_PATHNAME', 'minima_slice_neighbors' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish('slice_neighbors', 'the k nearest vectors of each vector, by their closest slices');
CALL minima._publish_twin('slice_neighbors');

CREATE OR REPLACE FUNCTION minima.slice_groups(
    query text, size int, shift int, max_distance float8,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_slice_groups' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('slice_groups', 'the groups of vectors that pairs within max_distance connect');
CALL minima._publish_twin('slice_groups');

CREATE OR REPLACE FUNCTION minima.components(pairs text) RETURNS SETOF minima.group_member
    AS 'MODULE_PATHNAME', 'minima_components' LANGUAGE c STABLE STRICT PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish('components', 'the groups of ids that stored pairs connect');
CALL minima._publish_twin('components');

CREATE OR REPLACE FUNCTION minima._slice_pairs(
    query text, size int, shift int, max_distance float8 DEFAULT NULL, against text DEFAULT NULL,
    part int DEFAULT 0, parts int DEFAULT 1,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_slice_pairs' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('slice_pairs', 'the closest slices of every pair of vectors within max_distance');
CALL minima._publish_twin('slice_pairs');

CREATE OR REPLACE FUNCTION minima._slice_overlaps(
    query text, size int, shift int, max_distance float8, against text DEFAULT NULL,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_overlap
    AS 'MODULE_PATHNAME', 'minima_slice_overlaps' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 10000;
CALL minima._publish_stream('slice_overlaps', 'where and for how long each pair of vectors is within max_distance');
CALL minima._publish_twin('slice_overlaps');

CREATE OR REPLACE FUNCTION minima._slice_matrix(
    query text, size int, shift int,
    metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, seeded boolean DEFAULT false
) RETURNS SETOF minima.slice_matrix_row
    AS 'MODULE_PATHNAME', 'minima_slice_matrix' LANGUAGE c STABLE PARALLEL UNSAFE COST 10000000 ROWS 1000;
CALL minima._publish_stream('slice_matrix', 'each vector''s slice distances to all greater ids, in id order');
CALL minima._publish_twin('slice_matrix');

CREATE OR REPLACE FUNCTION minima._closest_pair_add(state internal, id bigint, data bytea, size int, shift int)
    RETURNS internal AS 'MODULE_PATHNAME', 'minima_closest_pair_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_closest_pair_add', 'internal: a step of closest_pair');

-- Restricted because it sets last_run() in the process that it runs in.
CREATE OR REPLACE FUNCTION minima._closest_pair_finish(internal) RETURNS minima.slice_pair
    AS 'MODULE_PATHNAME', 'minima_closest_pair_finish' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000;
CALL minima._publish('_closest_pair_finish', 'internal: the result of closest_pair');

CREATE OR REPLACE AGGREGATE minima.closest_pair(id bigint, data bytea, size int, shift int) (
    SFUNC = minima._closest_pair_add, STYPE = internal, SSPACE = 65536,
    FINALFUNC = minima._closest_pair_finish, PARALLEL = RESTRICTED
);
COMMENT ON AGGREGATE minima.closest_pair(bigint, bytea, int, int) IS 'the two vectors of a group whose slices come closest';

