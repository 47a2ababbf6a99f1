-- once: 0.1.0
CREATE TYPE minima.permutation AS (items int[], total float8, miss float8);
CREATE TYPE minima.triangle AS (id_a bigint, id_b bigint, id_c bigint, inside int);
CREATE TYPE minima.walk_share AS (sites int, probability float8);
CREATE TYPE minima.photon AS (
    photon bigint, status text, weight float8, start float8[], exit float8[], direction float8[], path float8[]
);

-- Those that take no query are restricted because they set last_run().

--- of all ways to give each position an item, that whose sum is least or nearest the target
FUNCTION minima.best_permutation(costs float8[], target float8 DEFAULT NULL) RETURNS minima.permutation
    STABLE PARALLEL RESTRICTED COST 1000000;

--- the triangle of three points that holds the most other points
FUNCTION minima.best_triangle(query text) RETURNS minima.triangle STABLE STRICT PARALLEL UNSAFE COST 10000000;

--- the distribution of the number of sites that a random walk visits
FUNCTION minima.walk_range(steps int, p float8 DEFAULT 0.5) RETURNS SETOF minima.walk_share
    STABLE STRICT PARALLEL RESTRICTED COST 1000000 ROWS 1000;

--- follows photons through scattering shapes, by Monte Carlo
STREAMED FUNCTION minima.photon_transport(scene jsonb, photons bigint, seed bigint DEFAULT 0)
    RETURNS SETOF minima.photon
    STABLE STRICT PARALLEL RESTRICTED COST 10000000 ROWS 10000;
