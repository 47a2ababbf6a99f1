-- Ids of any type. A twin must give the rows that the plain function gives on the ids' ranks in PostgreSQL's own order.
\i sql/include/compare.sql
\i sql/include/try.sql
\set SHOW_CONTEXT never
SET search_path = public, minima;

-- Few different bytes, so that many ties are settled by the ids. 2,500 rows are enough for the radix sort.
CREATE TABLE seeds AS
SELECT i, md5(i::text) AS hex, pack(ARRAY[hashint4(i) % 40, hashint4(-i) % 40]) AS data FROM generate_series(1, 2500) AS i;
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE TYPE disc AS (mood mood, track int);
CREATE DOMAIN code AS text CHECK (VALUE <> '');

-- Runs every search both ways, with `id` as the expression that makes the ids.
CREATE FUNCTION both_ways(id text, ordered_by text DEFAULT 'id') RETURNS TABLE (some_rows boolean, differences numeric)
    LANGUAGE plpgsql AS $$
DECLARE
    id_type regtype;
BEGIN
    EXECUTE format('CREATE TEMP TABLE keyed AS SELECT *, row_number() OVER (ORDER BY %s) AS n
                    FROM (SELECT %s AS id, data FROM seeds) AS s ORDER BY data', ordered_by, id);
    SELECT pg_typeof(k.id) INTO id_type FROM keyed AS k LIMIT 1;
    SELECT bool_and(c.rows > 0), sum(c.differences) INTO some_rows, differences
    FROM (VALUES ('slice_pairs', 'id, data', ', 8, 8, 0', 'id_a', 'id_b', ', distance'),
                 ('slice_neighbors', 'id, data', ', 8, 8, 2', 'id_a', 'id_b', ', rank'),
                 ('slice_groups', 'id, data', ', 8, 8, 0', 'id', 'group_id', ''),
                 ('vector_pairs', 'id, data', ', 0, ''l2''', 'id_a', 'id_b', ', distance'),
                 ('vector_neighbors', 'id, data', ', 2, ''l1''', 'id_a', 'id_b', ', rank'),
                 ('vector_groups', 'id, data', ', 1, ''l1''', 'id', 'group_id', ''),
                 ('components', 'id, first_value(id) OVER (PARTITION BY n % 7 ORDER BY n DESC)', '', 'id', 'group_id', ''))
         AS f (name, columns, more, x, y, z),
         compare(format('SELECT a.n, b.n %s FROM %s_by(NULL::%s, %L %s) AS f JOIN keyed AS a ON a.id = f.%s JOIN keyed AS b ON b.id = f.%s',
                        z, name, id_type, format('SELECT %s FROM keyed', columns), more, x, y),
                 format('SELECT %s, %s %s FROM %s(%L %s)',
                        x, y, z, name, format('SELECT %s FROM keyed', replace(columns, 'id', 'n')), more)) AS c;
    DROP TABLE keyed;
    RETURN NEXT;
END $$;

SELECT * FROM both_ways('hex::uuid');
SELECT * FROM both_ways('(i * 7919 % 2503 - 1200)::smallint');
SELECT * FROM both_ways($$('x' || hex)::bit(64)::bigint$$);
SELECT * FROM both_ways($$translate(hex, 'abc', 'AB_')$$, 'id COLLATE "C"');
SELECT * FROM both_ways($$('/music/albums/' || hex)::varchar$$, 'id COLLATE "C"');
SELECT * FROM both_ways($$(repeat('long', 600) || hex)::code$$, 'id COLLATE "C"');
SELECT * FROM both_ways($$decode(hex, 'hex')$$);
SELECT * FROM both_ways($$date '2000-01-01' + (i * 7919 % 2503 - 1200)$$);
SELECT * FROM both_ways('(i * 7919 % 2503 - 1200) / 8.0');
SELECT * FROM both_ways('ROW((enum_range(NULL::mood))[i % 3 + 1], i)::disc');

-- Text is in the order of its bytes, whatever the column's collation.
SELECT * FROM slice_pairs_by(NULL::text, $$VALUES ('a', bytea 'x'), ('B', 'x')$$, 1, 1);
SELECT * FROM slice_matrix_by(NULL::mood, $$VALUES ('glad'::mood, bytea '\x01'), ('sad', '\x04'), ('fine', '\x09')$$, 1, 1);
SELECT * FROM vector_neighbors_by('any value'::text, $$SELECT 'q'::varchar, 6::bigint$$, metric => 'hamming',
                                  against => $$VALUES ('far', 1::bigint), ('near', 7)$$);
SELECT count(*) FROM slice_pairs_by(NULL::uuid, NULL, 1, 1);
SELECT count(*) FROM components_by(NULL::uuid, NULL);
SELECT count(*) FROM components_by(NULL::uuid, 'SELECT hex::uuid, hex::uuid FROM seeds WHERE false');

-- Equal keys are one id, however they are written and in whatever order they come.
SELECT * FROM components_by(NULL::numeric, 'VALUES (1.00, 7), (5, 1.0), (9, 8)') ORDER BY 1;
SELECT * FROM components_by(NULL::numeric, 'VALUES (5, 1.0), (1.00, 7), (9, 8)') ORDER BY 1;

-- The twins stream too.
EXPLAIN (COSTS OFF) SELECT * FROM slice_pairs_by(NULL::uuid, 'SELECT hex::uuid, data FROM seeds', 8, 8) LIMIT 1;

-- A batch job takes the type from its query.
CALL store_slice_pairs('stored', 'SELECT hex::uuid, data FROM seeds', 8, 8, 0, parts => 3);
SELECT pg_typeof(id_a), pg_typeof(id_b) FROM stored LIMIT 1;
SELECT "rows" > 0, differences
FROM compare('TABLE stored', $$SELECT * FROM slice_pairs_by(NULL::uuid, 'SELECT hex::uuid, data FROM seeds', 8, 8, 0)$$);
CALL store_slice_pairs('stored', 'SELECT md5(hex)::uuid, data FROM seeds', 8, 8, 0);
CALL store_vector_neighbors('long_ids', $$VALUES ('abc'::char(3), '{1}'::real[]), ('de', '{3}')$$, metric => 'l1');
TABLE long_ids ORDER BY 1;
CALL store_slice_pairs('mixed', 'SELECT hex::uuid, data FROM seeds', 8, 8, against => 'SELECT i, data FROM seeds');
CALL store_slice_pairs('unordered', 'SELECT point(i, i), data FROM seeds', 8, 8);

-- Refusals.
SELECT try($$SELECT * FROM vector_groups('SELECT hex::uuid, data FROM seeds', 1)$$);
SELECT try($$SELECT * FROM components('SELECT hex, hex FROM seeds')$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::uuid, 'SELECT hex, data FROM seeds', 8, 8)$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::smallint, 'SELECT i, data FROM seeds', 8, 8)$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::point, 'SELECT point(i, i), data FROM seeds', 8, 8)$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::code, $q$SELECT '', data FROM seeds LIMIT 1$q$, 8, 8)$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::numeric, $q$VALUES (1.0, bytea 'x'), (1.00, 'y')$q$, 8, 8)$$);
SELECT try($$SELECT * FROM slice_pairs_by(NULL::text, $q$VALUES (NULL, bytea 'x')$q$, 8, 8)$$);
SELECT try($$SELECT * FROM vector_pairs_by(NULL::text, $q$VALUES ('a', '{1}'::real[]), ('b', '{1, 2}')$q$, 1)$$);

DROP TABLE seeds, stored, long_ids;
DROP FUNCTION both_ways, compare, try;
DROP TYPE disc, mood, code;
