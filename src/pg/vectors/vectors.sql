-- once: 0.1.0
CREATE TYPE minima.vector_pair AS (id_a bigint, id_b bigint, distance float8);
CREATE TYPE minima.vector_neighbor AS (id_a bigint, id_b bigint, rank int, distance float8);

-- The functions of two vectors, for each type. Text and numeric have to be parsed, which takes far longer than the sums.
DO $$
DECLARE
    name text;
    type text;
BEGIN
    FOREACH name IN ARRAY '{cosine_similarity,cosine_distance,l2_distance,l1_distance,inner_product,negative_inner_product}'::text[] LOOP
        FOREACH type IN ARRAY ARRAY['bytea', 'real[]', 'float8[]', 'int[]', 'bigint[]', 'numeric[]', 'text'] LOOP
            EXECUTE format($sql$
                CREATE OR REPLACE FUNCTION minima.%1$s(a %2$s, b %2$s) RETURNS float8
                    AS 'MODULE_PATHNAME', 'minima_%1$s' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST %3$s
                    SUPPORT minima._within_support
            $sql$, name, type, CASE WHEN type IN ('numeric[]', 'text') THEN 1000 ELSE 10 END);
        END LOOP;
    END LOOP;
END $$;
CALL minima._publish('cosine_similarity', 'the cosine of the angle between two float vectors; NULL if either is all zeros');
CALL minima._publish('cosine_distance', '1 minus the cosine similarity of two float vectors');
CALL minima._publish('l2_distance', 'the Euclidean distance of two float vectors');
CALL minima._publish('l1_distance', 'the sum of the absolute differences of two float vectors');
CALL minima._publish('inner_product', 'the dot product of two float vectors');
CALL minima._publish('negative_inner_product', 'the negated dot product of two float vectors, to sort by', 'inner_product');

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

