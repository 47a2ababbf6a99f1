-- once: 0.1.0
CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

DEFINE @of_floats | @meaning | @akin AS
    cosine_similarity      | the cosine of the angle between two float vectors; NULL if either is all zeros |
    cosine_distance        | 1 minus the cosine similarity of two float vectors                             |
    l2_distance            | the Euclidean distance of two float vectors                                    |
    l1_distance            | the sum of the absolute differences of two float vectors                       |
    inner_product          | the dot product of two float vectors                                           |
    negative_inner_product | the negated dot product of two float vectors, to sort by | AKIN TO inner_product;

-- Text and numeric have to be parsed, which takes far longer than the sums.
DEFINE @floats | @floats_cost AS
    bytea     | 10
    real[]    | 10
    float8[]  | 10
    int[]     | 10
    bigint[]  | 10
    numeric[] | 1000
    text      | 1000;

--- @meaning
FUNCTION minima.@of_floats(a @floats, b @floats) RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST @floats_cost SUPPORT minima._within_support @akin;

--- the exact k nearest float vectors or hashes of each one
KEYED FUNCTION minima.vector_neighbors(@vector_neighbors) RETURNS SETOF minima.vector_neighbor @takes_query ROWS 10000;

--- every pair of float vectors or hashes within max_distance
STREAMED KEYED FUNCTION minima.vector_pairs(@vector_pairs) RETURNS SETOF minima.vector_pair @takes_query ROWS 10000;

--- the groups of float vectors or hashes that pairs within max_distance connect
KEYED FUNCTION minima.vector_groups(query text, max_distance float8, @vector_metric)
    RETURNS SETOF minima.group_member @takes_query ROWS 1000;
