\set ECHO none
\i sql/include/both_ways.sql
\set ECHO none
-- Runs each shape of query that an index serves both ways, and returns those that differ or that it does not serve. In
-- `distance`, the table's column is v. The limits are distances of its own rows, so that they fall on ties.
CREATE FUNCTION failing_shapes(source text, distance text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    radius text;
    shape text;
    result record;
BEGIN
    EXECUTE format('SELECT quote_literal(coalesce(d, 1)) || ''::float8'' FROM (SELECT %s AS d FROM %s) AS s ORDER BY d + 0 OFFSET 40 LIMIT 1', distance, source)
    INTO radius;
    FOREACH shape IN ARRAY ARRAY[
        'ORDER BY @D, id LIMIT 10', 'ORDER BY @D, id', 'WHERE id % 3 = 0 ORDER BY @D NULLS FIRST, id OFFSET 7 LIMIT 99',
        'ORDER BY 1 - @D DESC, id LIMIT 500', 'ORDER BY -@D DESC NULLS LAST, id',
        'WHERE @D < @R ORDER BY id', 'WHERE @R >= @D ORDER BY id', 'WHERE @D = @R ORDER BY id', 'WHERE @D <= -1e200 ORDER BY id',
        'WHERE 1 - @D > 1 - @R ORDER BY id', 'WHERE 1 - @D >= 1 - @R ORDER BY @D, id', 'WHERE @D <= @R ORDER BY 1 - @D DESC, id',
        'WHERE @D <= @R AND id % 2 = 0 ORDER BY @D, id LIMIT 100', 'WHERE @D > @R ORDER BY @D, id',
        'WHERE @D <= (SELECT ''NaN''::float8) ORDER BY id', 'WHERE @D < (SELECT NULL::real) ORDER BY id',
        'WHERE @D <= ''infinity'' ORDER BY id', 'WHERE (@D, id) > (@R, 100) ORDER BY @D, id LIMIT 20',
        'WHERE (1 - @D, -id) < (1 - @R, -100) ORDER BY 1 - @D DESC, id LIMIT 20']
    LOOP
        result := both_ways(replace(replace(format('SELECT id, @D FROM %s ', source) || shape, '@D', '(' || distance || ')'), '@R', radius));
        IF NOT (result.uses_index AND result.same) THEN
            RETURN NEXT format('%s: %s %s', distance, shape, result);
        END IF;
    END LOOP;
END $$;
\set ECHO all
