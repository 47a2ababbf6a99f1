-- once: 0.2.0
CREATE TYPE minima.series_window AS (start int, distance float8, nearest int);
CREATE TYPE minima.series_pair AS (rank int, start int, nearest int, distance float8);
CREATE TYPE minima.series_match AS (rank int, start int, distance float8);

-- They are restricted because they set last_run().
CREATE OR REPLACE FUNCTION minima.series_profile(
    series float8[], size int, against float8[] DEFAULT NULL, normalized boolean DEFAULT true
) RETURNS SETOF minima.series_window
    AS 'MODULE_PATHNAME', 'minima_series_profile' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 1000;
CALL minima._publish('series_profile', 'the nearest other window of each window of a series');

CREATE OR REPLACE FUNCTION minima.series_motifs(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    AS 'MODULE_PATHNAME', 'minima_series_motifs' LANGUAGE c IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;
CALL minima._publish('series_motifs', 'the k closest pairs of windows of a series');

CREATE OR REPLACE FUNCTION minima.series_discords(series float8[], size int, k int DEFAULT 1, normalized boolean DEFAULT true)
    RETURNS SETOF minima.series_pair
    AS 'MODULE_PATHNAME', 'minima_series_discords' LANGUAGE c IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;
CALL minima._publish('series_discords', 'the k windows of a series that are farthest from their nearest');

CREATE OR REPLACE FUNCTION minima.series_matches(
    series float8[], pattern float8[], k int DEFAULT NULL, max_distance float8 DEFAULT NULL, normalized boolean DEFAULT true
) RETURNS SETOF minima.series_match
    AS 'MODULE_PATHNAME', 'minima_series_matches' LANGUAGE c IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 10;
CALL minima._publish('series_matches', 'the occurrences of a pattern in a series, closest first');
