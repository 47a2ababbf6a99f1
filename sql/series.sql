-- Short series whose distances can be worked out by hand.
\i sql/include/try.sql
CREATE FUNCTION r(float8) RETURNS numeric LANGUAGE sql RETURN round($1::numeric, 6);

-- Windows of 3 are at least 2 apart. 1 2 3 is a scaled copy of 10 20 30, the window with NULL has no distance, and 5 5 5 is
-- flat: sqrt(3) from every other.
SELECT start, r(distance), nearest FROM minima.series_profile('{1, 2, 3, NULL, 10, 20, 30, NaN, 5, 5, 5}', 3);
-- Without normalizing, from 1 2 3: sqrt(16 + 9 + 4) to 5 5 5. From 10 20 30: sqrt(25 + 225 + 625).
SELECT start, r(distance ^ 2), nearest FROM minima.series_profile('{1, 2, 3, NULL, 10, 20, 30, NaN, 5, 5, 5}', 3, normalized => false)
WHERE distance IS NOT NULL;
-- A falling line is as far from a rising one as can be: 2 * sqrt(3). Positions are subscripts, and ties go to the smaller.
SELECT start, r(distance), nearest FROM minima.series_profile('[0:3]={3, 2, 1, 0}', 3, against => '[7:11]={1, 2, 3, 4, 5}');
-- A single window has no neighbour.
SELECT * FROM minima.series_profile('{1, 2, 4}', 3);

-- A wave of period 50 near 1e9, with one bump at 401 and a spike at 701. All else repeats exactly.
CREATE TABLE s AS
SELECT array_agg(1e9 + abs(i % 50 - 25) + CASE i WHEN 401 THEN 9 WHEN 701 THEN 1e12 ELSE 0 END ORDER BY i)::float8[] AS wave
FROM generate_series(1, 1000) AS i;
SELECT count(*) FILTER (WHERE distance = 0 AND nearest = CASE WHEN start <= 50 THEN start + 50 ELSE (start - 1) % 50 + 1 END),
       count(*) FILTER (WHERE distance > 0)
FROM s, minima.series_profile(wave, 30, normalized => false);
SELECT rank, start, nearest, distance FROM s, minima.series_motifs(wave, 30, k => 2, normalized => false);
SELECT bool_and(start BETWEEN 672 AND 701) FROM s, minima.series_discords(wave, 30, k => 2, normalized => false);
SELECT start BETWEEN 372 AND 401, distance FROM s, minima.series_discords(wave[:600], 30, normalized => false);

-- The pattern occurs at 11, 61, ..., 961. Scaled, it also fits only there.
SELECT count(*), min(start), max(start), max(rank) FROM s, minima.series_matches(wave, wave[11:40], max_distance => 0);
SELECT * FROM minima.series_matches('{0, 1, 0, 0, 5, 0, 0, 0, 2, 0}', '{7, 8, 7}', k => 3);
SELECT start, r(distance) FROM minima.series_matches('{0, 1, 0, 0, 5, 0, 0, 0, 2, 0}', '{0, 2, 0}', max_distance => 1, normalized => false);
SELECT count(*) FROM minima.series_profile(NULL, 3);

-- A gap leaves out the three windows that hold it. It is an error if none is left.
SELECT count(*) FROM minima.series_profile('{1, 2, 4}', 3, against => '{1, 2, 3, NULL, 1, 2, 3, 4}');
SELECT try($$SELECT * FROM minima.series_discords('{1, 2, NULL, 3, 4, NaN, 5}', 3)$$);
SELECT try($$SELECT * FROM minima.series_matches('{1, 2, 3, 4}', '{1, NULL, 3}')$$);

-- avg() of equal readings differs in its last bits with their number. All 31 windows of such a series are flat, in a
-- search for a pattern and in a profile. A wave of a thousandth on 1e9 is not, and neither is a counter near 1e15.
SELECT name, count(DISTINCT value) > 1 AS varies,
       (SELECT count(*) FROM minima.series_profile(array_agg(value ORDER BY i), 10, against => array_fill(7, ARRAY[10])) WHERE distance = 0),
       (SELECT r(distance ^ 2) FROM minima.series_matches(array_agg(value ORDER BY i), array_fill(7, ARRAY[10]), k => 1))
FROM generate_series(1, 40) AS i,
     LATERAL (VALUES ('held', (SELECT avg(20.1::float8) FROM generate_series(1, 1 + i * i % 61))),
                     ('wave', 1e9 + sin(i) / 1000), ('counter', 1e15::float8 + i % 2)) AS forms (name, value)
GROUP BY name ORDER BY name;

-- Many short ones, each with a copy of its first window at 11.
SELECT count(*), min(nearest), max(nearest), max(distance)
FROM generate_series(1, 300) AS sensor,
     minima.series_motifs(ARRAY(SELECT hashint4(1000 * sensor + i % 10)::float8 FROM generate_series(0, 14) AS i), 5);

SELECT try($$SELECT * FROM minima.series_profile('{1, 2, 3}', 2)$$);
SELECT try($$SELECT * FROM minima.series_motifs('{1, 2, 3}', 4)$$);
SELECT try($$SELECT * FROM minima.series_profile('{}', 3)$$);
SELECT try($$SELECT * FROM minima.series_profile('{1, 2, 3}', 3, '{1, 2}')$$);
SELECT try($$SELECT * FROM minima.series_discords('{1, 2, 3}', 3, 0)$$);
SELECT try($$SELECT * FROM minima.series_profile('{1, -Infinity, 3}', 3)$$);
SELECT try($$SELECT * FROM minima.series_profile('{1, 2, 3}', 3, '{1, 2, 1e308}')$$);
SELECT try($$SELECT * FROM minima.series_profile('{1e-120, 0, 3e-120}', 3)$$);
SELECT try($$SELECT * FROM minima.series_profile('{{1, 2, 3}, {4, 5, 6}}', 3)$$);
SELECT try($$SELECT * FROM minima.series_matches('{1, 2, 3}', '{1, 2}')$$);
SELECT try($$SELECT * FROM minima.series_matches('{1, 2, 3}', '{1, 2, 3, 4}')$$);
SELECT try($$SELECT * FROM minima.series_matches('{1, 2, 3}', '{1, 2, 3}', max_distance => -1)$$);

DROP FUNCTION r, try;
DROP TABLE s;
