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

DEFINE @of_two AS IMMUTABLE PARALLEL SAFE COST 100 SUPPORT minima._within_support;

--- the mean difference a byte of the closest slices of a and b
FUNCTION minima.slice_distance(a bytea, b bytea, size int, shift int, @slice_options) RETURNS float8 @of_two;

--- the distance and offsets of the closest slices of a and b
FUNCTION minima.slice_match(a bytea, b bytea, size int, shift int, @slice_options) RETURNS minima.slice_offsets @of_two;

--- whether a and b have slices within max_distance
FUNCTION minima.slices_within(a bytea, b bytea, size int, shift int, max_distance float8, @slice_options)
    RETURNS boolean @of_two;

--- whether two Chromaprint fingerprints have that many seconds of sound in common
FUNCTION minima.shares_audio(a bytea, b bytea, seconds float8 DEFAULT 10, max_distance float8 DEFAULT 1, @seeded)
    RETURNS boolean STRICT @of_two AKIN TO slices_within;

--- the closest slices of every pair of vectors within max_distance
STREAMED KEYED FUNCTION minima.slice_pairs(@slice_pairs, part int DEFAULT 0, parts int DEFAULT 1, @slice_options)
    RETURNS SETOF minima.slice_pair @takes_query ROWS 10000;

--- the k nearest vectors of each vector, by their closest slices
KEYED FUNCTION minima.slice_neighbors(@slice_neighbors, part int DEFAULT 0, parts int DEFAULT 1, @slice_options)
    RETURNS SETOF minima.slice_neighbor @takes_query ROWS 10000;

--- the groups of vectors that pairs within max_distance connect
KEYED FUNCTION minima.slice_groups(query text, size int, shift int, max_distance float8, @slice_options)
    RETURNS SETOF minima.group_member @takes_query ROWS 1000;

--- where and for how long each pair of vectors is within max_distance
STREAMED KEYED FUNCTION minima.slice_overlaps(query text, size int, shift int, max_distance float8, @against, @slice_options)
    RETURNS SETOF minima.slice_overlap @takes_query ROWS 10000;

--- each vector's slice distances to all greater ids, in id order
STREAMED KEYED FUNCTION minima.slice_matrix(query text, size int, shift int, @slice_options)
    RETURNS SETOF minima.slice_matrix_row @takes_query ROWS 1000;

--- the groups of ids that stored pairs connect
KEYED FUNCTION minima.components(pairs text) RETURNS SETOF minima.group_member STRICT @takes_query ROWS 1000;

RETIRED slice_distance, slice_match, slice_pairs, slice_neighbors, slice_groups, slice_matrix WITHOUT seeded;

--- a step of closest_pair
FUNCTION minima._closest_pair_add(state internal, id bigint, data bytea, size int, shift int)
    RETURNS internal IMMUTABLE PARALLEL SAFE COST 10;

-- Restricted because it sets last_run() in the process that it runs in.
--- the result of closest_pair
FUNCTION minima._closest_pair_finish(internal) RETURNS minima.slice_pair IMMUTABLE PARALLEL RESTRICTED COST 10000;

--- the two vectors of a group whose slices come closest
AGGREGATE minima.closest_pair(id bigint, data bytea, size int, shift int) (
    SFUNC = minima._closest_pair_add, STYPE = internal, SSPACE = 65536,
    FINALFUNC = minima._closest_pair_finish, PARALLEL = RESTRICTED
);
