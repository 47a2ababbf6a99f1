\pset format unaligned
\pset tuples_only on
SET search_path = public, minima;

SELECT pack('{1, -2}'), pack('{1, 255}', 'uint8'), pack('{1, -2}', 'int32'), pack('{1}', 'float64'), pack('{}');
SELECT unpack(pack('{{0.5, NaN}, {-Infinity, 1e-60}}')), unpack('\x01ff', 'uint8'), unpack('');

-- A 3-4-5 triangle.
SELECT cosine_similarity(a, b), cosine_distance(a, b), l2_distance(a, b), l1_distance(a, b), inner_product(a, b)
FROM pack('{3, 4}') AS a, pack('{6, 0}') AS b;
SELECT cosine_similarity(a, b), cosine_distance(a, b), cosine_distance(a, a), l2_distance(a, NULL) IS NULL
FROM pack('{0, 0}') AS a, pack('{6, 0}') AS b;

-- Parallel vectors, whose quotient may round to above 1.
SELECT min(cosine_distance(pack(ARRAY[0.1, i, 7]), pack(ARRAY[0.1 * f, i * f, 7 * f]))) >= 0,
       max(cosine_distance(pack(ARRAY[0.1, i, 7]), pack(ARRAY[-0.1 * f, -i * f, -7 * f]))) <= 2
FROM generate_series(1, 100) AS i, generate_series(1, 100) AS f;

-- Squares that float32 cannot hold.
SELECT scale, round(cosine_similarity(a, b)::numeric, 6), round((l2_distance(a, b) / scale)::numeric, 5)
FROM unnest('{1e20, 1e-25}'::float8[]) AS scale, pack(ARRAY[3 * scale, 4 * scale]) AS a, pack(ARRAY[6 * scale, 0]) AS b;
SELECT scale, metric, array_agg(id_b ORDER BY rank)
FROM unnest('{1e20, 1e-25}'::float8[]) AS scale, unnest('{cosine, l2, l1}'::text[]) AS metric,
    vector_neighbors(format('SELECT 0, ARRAY[0, %s]', scale), 3, metric,
        against => format('SELECT i, ARRAY[(9 - i) * %1$s, %1$s] FROM generate_series(1, 8) AS i', scale))
GROUP BY 1, 2 ORDER BY 1, 2;

-- A matrix product alone would give 0.
SELECT l2_distance(pack('{512695}'), pack('{512804}'));
SELECT * FROM vector_pairs($$ VALUES (1, '{512695}'::real[]), (2, '{512804}'), (3, '{-512804}'), (4, '{-512805}') $$, 109, 'l2')
ORDER BY 1;

-- Rows without data are skipped, and by the cosine so is a vector of zeros.
CREATE TABLE compass (id bigint, data real[]);
INSERT INTO compass VALUES (10, '{1, 0}'), (20, '{0, 2}'), (30, '{-3, 0}'), (15, '{0, 0}'), (40, '{3, 4}'), (50, NULL), (NULL, '{}');
SELECT * FROM vector_neighbors('TABLE compass', 9) WHERE id_a IN (10, 15);
SELECT operation, current_setting('minima.device') IN ('auto', device) AS as_asked FROM last_run();
SELECT * FROM vector_neighbors('TABLE compass', metric => 'l1');
SELECT * FROM vector_neighbors('TABLE compass', 2, 'inner_product', -3, against => 'TABLE compass');
SELECT * FROM vector_pairs('TABLE compass', 2, 'l2') ORDER BY 1, 2;
SELECT count(*) FROM vector_pairs('TABLE compass', NULL);
SELECT count(*) FROM vector_neighbors('TABLE compass LIMIT 1');
SELECT count(*) FROM vector_neighbors('TABLE compass', against => 'TABLE compass LIMIT 0');
SELECT count(*) FROM vector_pairs('TABLE compass LIMIT 0', 1, against => 'TABLE compass');

-- Any type with a cast to real[].
CREATE TYPE heading AS ENUM ('east', 'none');
CREATE FUNCTION unit_vector(heading) RETURNS real[] LANGUAGE sql RETURN CASE $1 WHEN 'east' THEN '{1, 0}'::real[] END;
CREATE CAST (heading AS real[]) WITH FUNCTION unit_vector(heading);
CREATE DOMAIN embedding AS float8[];
SELECT data, id_b, distance
FROM unnest(ARRAY[$$pack('{1, 0}')$$, $$'{1, 0}'::int[]$$, $$'{1, 0}'::numeric[]$$, $$'{1, 1e-60}'::embedding$$,
                  $$'east'::heading$$, $$'none'::heading$$]) AS data,
    vector_neighbors('SELECT 1, ' || data, against => 'TABLE compass');

-- A thousand identical vectors: ties go to the smaller id.
SELECT count(*), bool_and(id_b = rank + (rank >= id_a)::int), max(distance)
FROM vector_neighbors($$ SELECT i, '{0.1, 0.2, 0.3}'::real[] FROM generate_series(1000, 1, -1) AS i $$, 5);
SELECT count(*) FROM vector_pairs($$ SELECT i, '{0.1, 0.2, 0.3}'::real[] FROM generate_series(1, 1000) AS i $$, 0);

-- The same rows as ORDER BY the scalar function, id LIMIT k.
CREATE TABLE points AS
SELECT id, pack(array_agg((hashint4(id * 100 + j) % 1000) / 7.0 ORDER BY j)) AS data
FROM generate_series(1, 400) AS id, generate_series(1, 21) AS j GROUP BY id;
CREATE FUNCTION distance(metric text, a bytea, b bytea) RETURNS float8 LANGUAGE sql
RETURN CASE metric WHEN 'cosine' THEN cosine_distance(a, b) WHEN 'l2' THEN l2_distance(a, b)
                   WHEN 'l1' THEN l1_distance(a, b) ELSE -inner_product(a, b) END;
SELECT metric,
    (SELECT array_agg(ARRAY[id_a, id_b, distance] ORDER BY id_a, rank) FROM vector_neighbors('TABLE points', 7, metric)) =
    (SELECT array_agg(ARRAY[a.id, near.id, d] ORDER BY a.id, d, near.id) FROM points AS a, LATERAL (
        SELECT b.id, distance(metric, a.data, b.data) AS d FROM points AS b WHERE b.id <> a.id ORDER BY 2, 1 LIMIT 7) AS near)
FROM unnest('{cosine, l2, l1, inner_product}'::text[]) AS metric;

DROP TABLE compass, points;
DROP CAST (heading AS real[]);
DROP FUNCTION unit_vector(heading), distance;
DROP TYPE heading, embedding;
