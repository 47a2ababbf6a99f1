-- Small cases whose answers follow from the definition.

-- (10 20) (30 40) against (33 44) (200 200) (9 25): the least sum is 1 + 5.
SELECT minima.slice_distance('\x0a141e28', '\x212cc8c80919', 2, 2);
SELECT * FROM minima.slice_match('\x0a141e28', '\x212cc8c80919', 2, 2);
-- The three bytes of b set the size.
SELECT * FROM minima.slice_match(a => '\x09090909010204', b => '\x010203', size => 5, shift => 2);
-- An empty or NULL vector has no slices.
SELECT minima.slice_distance('', '\x01', 1, 1) IS NULL AS empty, minima.slice_match('\x01', '', 1, 1) IS NULL AS empty,
       minima.slice_distance(NULL, '\x01', 1, 1) IS NULL AS "null";

CREATE TABLE v (id bigint, team text, data bytea);
INSERT INTO v VALUES
    (30, 'x', '\x50500a0a'), (-9000000000, 'x', '\x0a0a6464'), (20, 'x', '\xc8c80c0e6464'), (40, 'y', '\x51'),
    (50, 'y', NULL), (60, 'y', '');
\set v '''SELECT id, data FROM v'''

SELECT * FROM minima.slice_pairs(:v, 2, 2) ORDER BY id_a, id_b;
-- max_distance is inclusive.
SELECT * FROM minima.slice_pairs(:v, 2, 2, max_distance => 1) ORDER BY id_a, id_b;
-- With against, a row on both sides matches itself.
SELECT * FROM minima.slice_pairs('SELECT id, data FROM v WHERE id = 30', 2, 2, against => :v) ORDER BY id_b;
-- Ties go to the smaller id, and the greater id's row is mirrored.
SELECT * FROM minima.slice_neighbors(:v, 2, 2) ORDER BY id_a;
SELECT * FROM minima.slice_neighbors(:v, 2, 2, k => 2147483647, max_distance => 3) ORDER BY id_a, rank;
SELECT * FROM minima.slice_neighbors('VALUES (1, ''\x6465''::bytea);', 2, 2, 2, against => :v) ORDER BY rank;
SELECT * FROM minima.slice_matrix(:v, 2, 2) ORDER BY id;

SELECT team, (minima.closest_pair(id, data, 2, 2)).* FROM v GROUP BY team ORDER BY team;
SELECT id, minima.closest_pair(id, data, 2, 2) OVER (ORDER BY id ROWS 1 PRECEDING) FROM v ORDER BY id;
SELECT minima.closest_pair(id, data, 2, 2) IS NULL AS no_rows FROM v WHERE false;

-- No vectors, and one.
SELECT (SELECT count(*) FROM minima.slice_pairs(q, 2, 2)) AS pairs,
       (SELECT count(*) FROM minima.slice_neighbors(q, 2, 2)) AS neighbors,
       (SELECT count(*) FROM minima.slice_neighbors(:v, 2, 2, against => q)) AS against,
       (SELECT array_agg(m) FROM minima.slice_matrix(q, 2, 2) AS m) AS matrix
FROM (VALUES ('SELECT id, data FROM v WHERE false'), ('SELECT id, data FROM v WHERE id = 30 -- comment')) AS t (q);

-- NULL gives no rows, except where it is the default.
SELECT (SELECT count(*) FROM minima.slice_pairs(NULL, 2, 2)) AS query,
       (SELECT count(*) FROM minima.slice_pairs(:v, 2, 2, parts => NULL)) AS parts,
       (SELECT count(*) FROM minima.slice_neighbors(:v, 2, 2, NULL)) AS k,
       (SELECT count(*) FROM minima.slice_matrix(:v, 2, NULL)) AS shift,
       (SELECT count(*) FROM minima.slice_pairs(:v, 2, 2, NULL, NULL)) AS defaults;

-- Any integer type will do as the id, and so will domains.
CREATE DOMAIN code AS smallint;
CREATE DOMAIN blob AS bytea;
SELECT * FROM minima.slice_pairs('VALUES ((-2)::code, ''a''::blob), (1::code, ''d''::blob)', 1, 1);

-- One call can be another's query.
SELECT * FROM minima.slice_pairs(
    $$SELECT id, data FROM v WHERE id IN (SELECT id_b FROM minima.slice_pairs('SELECT id, data FROM v', 2, 2, 0))$$, 2, 2);

-- The wrappers are inlined, so their rows stream.
EXPLAIN (COSTS OFF) SELECT * FROM minima.slice_pairs(:v, 2, 2) LIMIT 1;
EXPLAIN (COSTS OFF) SELECT * FROM minima.slice_matrix(:v, 2, 2) LIMIT 1;

DROP TABLE v;
DROP DOMAIN code, blob;
