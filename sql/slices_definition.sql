-- Every slice function against the definition, written out in SQL. Each count of differences must be 0.

-- 40 vectors of 1 to 32 bytes, from four values so that much ties.
CREATE TABLE v AS
SELECT id, substr(decode(translate(encode(sha256(int4send(id)), 'hex'), '0123456789abcdef', '0000000fffffffff'), 'hex'),
                  1, 1 + id * 7 % 32) AS data
FROM generate_series(1, 40) AS id;

CREATE TABLE slicings (size, shift) AS VALUES (1, 1), (5, 3), (9, 9), (12, 1), (100, 2);

-- For every ordered pair, a vector with itself included.
CREATE TABLE defined AS
SELECT DISTINCT ON (size, shift, a.id, b.id) size, shift, a.id::bigint AS id_a, b.id::bigint AS id_b,
       (SELECT sum(abs(get_byte(a.data, offset_a + i) - get_byte(b.data, offset_b + i)))
        FROM generate_series(0, n - 1) AS i)::float8 / n AS distance,
       offset_a, offset_b
FROM slicings, v AS a, v AS b, least(size, length(a.data), length(b.data)) AS n,
     generate_series(0, length(a.data) - n, shift) AS offset_a,
     generate_series(0, length(b.data) - n, shift) AS offset_b
ORDER BY size, shift, a.id, b.id, distance, offset_a, offset_b;

CREATE VIEW within AS SELECT * FROM defined WHERE id_a < id_b;
CREATE VIEW mirrored AS TABLE within UNION ALL SELECT size, shift, id_b, id_a, distance, offset_b, offset_a FROM within;

\i sql/include/compare.sql

-- 5 slicings of 40 x 40 ordered pairs, or of 780 pairs.
SELECT * FROM compare(
    $$SELECT size, shift, a.id, b.id, m.* FROM slicings, v AS a, v AS b, minima.slice_match(a.data, b.data, size, shift) AS m$$,
    'TABLE defined');
SELECT * FROM compare($$SELECT * FROM slicings, minima.slice_pairs('TABLE v', size, shift, against => 'TABLE v')$$, 'TABLE defined');
SELECT * FROM compare($$SELECT * FROM slicings, minima.slice_pairs('TABLE v ORDER BY id DESC', size, shift)$$, 'TABLE within');
SELECT * FROM compare(
    $$SELECT size, shift, p.* FROM slicings, generate_series(0, 6) AS part,
             minima.slice_pairs('TABLE v', size, shift, part => part, parts => 7) AS p$$,
    'TABLE within');
SELECT "rows" BETWEEN 1 AND 3899 AS some, differences FROM compare(
    $$SELECT * FROM slicings, minima.slice_pairs('TABLE v', size, shift, 51)$$, 'SELECT * FROM within WHERE distance <= 51');

-- 5 slicings of 40 x 3 neighbours, at once and merged from parts.
CREATE VIEW nearest AS
SELECT size, shift, id_a, id_b, rank, distance, offset_a, offset_b
FROM (SELECT *, rank() OVER (PARTITION BY size, shift, id_a ORDER BY distance, id_b) FROM mirrored) AS r WHERE rank <= 3;
SELECT * FROM compare($$SELECT * FROM slicings, minima.slice_neighbors('TABLE v', size, shift, 3)$$, 'TABLE nearest');
SELECT * FROM compare(
    $$SELECT * FROM (SELECT size, shift, id_a, id_b, rank() OVER (PARTITION BY size, shift, id_a ORDER BY distance, id_b),
                            distance, offset_a, offset_b
                     FROM slicings, generate_series(0, 3) AS part,
                          minima.slice_neighbors('TABLE v', size, shift, 3, part => part, parts => 4)) AS r
      WHERE rank <= 3$$,
    'TABLE nearest');

-- 5 slicings of 39 rows that are not empty.
SELECT * FROM compare(
    $$SELECT * FROM slicings, minima.slice_matrix('TABLE v', size, shift) WHERE id < 40$$,
    'SELECT size, shift, id_a, array_agg(distance::real ORDER BY id_b) FROM within GROUP BY 1, 2, 3');

-- 5 slicings of 4 groups.
SELECT * FROM compare(
    'SELECT size, shift, (minima.closest_pair(id, data, size, shift)).* FROM slicings, v GROUP BY size, shift, id % 4',
    'SELECT DISTINCT ON (size, shift, id_a % 4) * FROM within WHERE id_a % 4 = id_b % 4
     ORDER BY size, shift, id_a % 4, distance, id_a, id_b');

DROP VIEW nearest, mirrored, within;
DROP TABLE v, slicings, defined;
DROP FUNCTION compare;
