-- series_agg and series_times, on clocks whose ticks can be worked out by hand.
\i sql/include/try.sql
SET DateStyle = ISO;
SET TimeZone = 'Europe/Berlin';
CREATE FUNCTION on_clock(times bigint[], step bigint, "values" float8[] DEFAULT NULL) RETURNS text LANGUAGE sql
    RETURN (SELECT concat_ws(' ', minima.series_times(ts, step), minima.series_agg(ts, value, step))
            FROM unnest(times, coalesce("values", times)) AS readings (ts, value));

-- Any order; a gap; two readings of one tick; times below 0.
SELECT on_clock('{33, -7, 3, 3}', 10, '{4, 1, 2, 3}');
-- A clock that jitters around its multiples of 10 makes no gaps, although its first reading is early.
SELECT on_clock('{-2, 12, 19, 31}', 10);
-- The phase is 0, since 5 and 15 only shorten the mean of three times 0. Halves go up.
SELECT on_clock('{0, 5, 10, 15, 30}', 10);
-- Times that are spread evenly have no mean phase, and take the first reading's.
SELECT on_clock('{1, 2, 3, 4, 5, 6, 7, 8}', 4);
-- A row without a value has a tick and no part in a mean. A row without a time does not count, and no rows give NULL.
SELECT on_clock('{1, 2, 2, 2, 3, NULL}', 1, '{NULL, 5, NaN, NULL, NaN, 9}');
SELECT minima.series_agg(1, 1, 1) IS NULL, minima.series_times(1, 1) IS NULL WHERE false;
SELECT minima.series_agg(1, 1, NULL) IS NULL;
-- The ends of bigint and of float8.
SELECT on_clock('{-9223372036854775808, -1, 9223372036854775806, 9223372036854775806}', 9223372036854775807, '{Infinity, 0, 1e308, 1e308}');

-- The mean of equal readings is that reading, and cancellation loses nothing.
SELECT minima.series_agg(n, 20.1, 1) = array_fill(20.1::float8, ARRAY[200]) FROM generate_series(1, 200) AS n, generate_series(1, n);
SELECT on_clock('{1, 1, 1}', 1, '{1e20, 3, -1e20}');
-- The same bits in any order, and within rounding of avg() by the nearest minute.
CREATE TABLE readings AS
SELECT timestamptz '2026-03-29 01:00' + (i / 3 * 60 + (i % 3 - 1) * (i / 3 % 20)) * interval '1 s' AS ts, sin(i) * 10 ^ (i % 5) AS value, i
FROM generate_series(0, 599) AS i;
SELECT minima.series_agg(ts, value, '1 min' ORDER BY i) = minima.series_agg(ts, value, '1 min' ORDER BY hashint4(i)) FROM readings;
SELECT count(*), bool_and(abs(value - mean) < 1e-11)
FROM (SELECT unnest(minima.series_times(ts, '1 min')) AS tick, unnest(minima.series_agg(ts, value, '1 min')) AS value FROM readings) AS found
FULL JOIN (SELECT date_trunc('minute', ts + '30 s') AS tick, avg(value) AS mean FROM readings GROUP BY 1) AS expected USING (tick);

-- A day is 24 hours, also across the change to summer time. The ticks have the type of the times.
SELECT minima.series_times(ts, '1 day'), minima.series_agg(ts, 1, '1 day'), minima.series_times(ts::timestamp, '25 hours')
FROM unnest('{2026-03-28 12:00+01, 2026-03-29 12:00+01}'::timestamptz[]) AS ts;
SELECT minima.series_agg(ts, 1, '1 day') FROM unnest('{1999-12-30, 2000-01-02}'::timestamp[]) AS ts;
-- As a window function.
SELECT minima.series_agg(ts, ts, 1) OVER (ORDER BY ts DESC) FROM unnest('{1, 3, 4}'::int[]) AS ts;

-- 90% gaps are allowed, and no more.
SELECT cardinality(minima.series_agg(ts, 1, 1)) FROM unnest('{1, 20}'::int[]) AS ts;
SELECT try($$SELECT on_clock('{1, 21, 21}', 1)$$);
SELECT try($$SELECT on_clock('{-9223372036854775808, 9223372036854775807}', 1)$$);
SELECT try($$SELECT on_clock('{9223372036854775795, 9223372036854775801, 9223372036854775807}', 7)$$);
SELECT try($$SELECT on_clock('{1}', 0)$$);
SELECT try($$SELECT minima.series_times(now(), '1 month')$$);
SELECT try($$SELECT minima.series_agg(now(), 1, '1 day -24 hours')$$);
SELECT try($$SELECT minima.series_agg(now(), 1, '2000000000 days')$$);
SELECT try($$SELECT minima.series_agg(timestamp 'infinity', 1, '1 day')$$);
SELECT try($$SELECT minima.series_agg(i, 1, i) FROM generate_series(1, 2) AS i$$);

DROP FUNCTION on_clock, try;
DROP TABLE readings;
