-- once: 0.2.0
CREATE TYPE minima.series_window AS (start int, distance float8, nearest int);
CREATE TYPE minima.series_pair AS (rank int, start int, nearest int, distance float8);
CREATE TYPE minima.series_match AS (rank int, start int, distance float8);

-- They are restricted because they set last_run().
--- the nearest other window of each window of a series
FUNCTION minima.series_profile(
    series float8[], size int, against float8[] DEFAULT NULL, @series_options
) RETURNS SETOF minima.series_window
    IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 1000;

--- the k closest pairs of windows of a series
FUNCTION minima.series_motifs(series float8[], size int, k int DEFAULT 1, @series_options)
    RETURNS SETOF minima.series_pair
    IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;

--- the k windows of a series that are farthest from their nearest
FUNCTION minima.series_discords(series float8[], size int, k int DEFAULT 1, @series_options)
    RETURNS SETOF minima.series_pair
    IMMUTABLE STRICT PARALLEL RESTRICTED COST 10000 ROWS 3;

--- the occurrences of a pattern in a series, closest first
FUNCTION minima.series_matches(
    series float8[], pattern float8[], k int DEFAULT NULL, max_distance float8 DEFAULT NULL, @series_options
) RETURNS SETOF minima.series_match
    IMMUTABLE PARALLEL RESTRICTED COST 10000 ROWS 10;

--- the result of series_agg
FUNCTION minima._series_agg_finish(internal) RETURNS float8[] IMMUTABLE PARALLEL SAFE COST 1000;

DEFINE @time | @step AS
    timestamptz | interval
    timestamp   | interval
    bigint      | bigint;

--- a step of series_agg
FUNCTION minima._series_agg_add(state internal, ts @time, value float8, step @step) RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5 SYMBOL series_add;

--- the mean of the readings at each tick of a regular clock, and NULL where there is none
AGGREGATE minima.series_agg(ts @time, value float8, step @step) (
    SFUNC = minima._series_agg_add, STYPE = internal, FINALFUNC = minima._series_agg_finish, PARALLEL = SAFE
);

--- a step of series_times
FUNCTION minima._series_times_add(state internal, ts @time, step @step) RETURNS internal
    IMMUTABLE PARALLEL SAFE COST 5 SYMBOL series_add;

--- the result of series_times
FUNCTION minima._series_times_finish(internal, @time, @step) RETURNS @time[] IMMUTABLE PARALLEL SAFE COST 1000;

--- the ticks of series_agg for the same rows
AGGREGATE minima.series_times(ts @time, step @step) (
    SFUNC = minima._series_times_add, STYPE = internal, FINALFUNC = minima._series_times_finish, FINALFUNC_EXTRA,
    PARALLEL = SAFE
);
