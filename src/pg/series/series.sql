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

CREATE OR REPLACE FUNCTION minima._series_agg_finish(internal) RETURNS float8[]
    AS 'MODULE_PATHNAME', 'minima_series_agg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
CALL minima._publish('_series_agg_finish', 'internal: the result of series_agg');

-- series_agg and series_times, for each type of time.
DO $$
DECLARE
    clock record;
BEGIN
    FOR clock IN
        SELECT * FROM (VALUES ('timestamptz', 'interval'), ('timestamp', 'interval'), ('bigint', 'bigint')) AS types (ts, step)
    LOOP
        EXECUTE format($sql$
            CREATE OR REPLACE FUNCTION minima._series_agg_add(state internal, ts %1$s, value float8, step %2$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'minima_series_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5;
            CREATE OR REPLACE AGGREGATE minima.series_agg(ts %1$s, value float8, step %2$s) (
                SFUNC = minima._series_agg_add, STYPE = internal, FINALFUNC = minima._series_agg_finish, PARALLEL = SAFE
            );
            CREATE OR REPLACE FUNCTION minima._series_times_add(state internal, ts %1$s, step %2$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'minima_series_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5;
            CREATE OR REPLACE FUNCTION minima._series_times_finish(internal, %1$s, %2$s) RETURNS %1$s[]
                AS 'MODULE_PATHNAME', 'minima_series_times_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
            CREATE OR REPLACE AGGREGATE minima.series_times(ts %1$s, step %2$s) (
                SFUNC = minima._series_times_add, STYPE = internal, FINALFUNC = minima._series_times_finish, FINALFUNC_EXTRA,
                PARALLEL = SAFE
            );
        $sql$, clock.ts, clock.step);
    END LOOP;
END $$;
CALL minima._publish('_series_agg_add', 'internal: a step of series_agg');
CALL minima._publish('_series_times_add', 'internal: a step of series_times');
CALL minima._publish('_series_times_finish', 'internal: the result of series_times');
CALL minima._publish('series_agg', 'the mean of the readings at each tick of a regular clock, and NULL where there is none');
CALL minima._publish('series_times', 'the ticks of series_agg for the same rows');

