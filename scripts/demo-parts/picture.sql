-- Draws the result of overlaps.sql as SVG: a bar for each file that shares sound, as long as the file, and a ribbon
-- between the two places of each stretch. Connected files stand together, and each such group has a scale of its own.
WITH members AS (
    SELECT id, group_id, name, bytes FROM minima.components('SELECT id_a, id_b FROM demo.pairs') JOIN demo.files USING (id)
), bars AS (
    SELECT *, 760.0 / max(bytes) OVER (PARTITION BY group_id) AS scale,
           56 * row_number() OVER (ORDER BY group_id, bytes DESC, id) + 14 * dense_rank() OVER (ORDER BY group_id) - 40 AS y
    FROM members ORDER BY y LIMIT 300
), ends AS (
    SELECT s.*, bars.scale, y, round(20 + start * scale, 1) AS x
    FROM (SELECT row_number() OVER () AS stretch, * FROM demo.stretches) AS s,
         LATERAL (VALUES (id_a, offset_a), (id_b, offset_b)) AS sides (id, start) JOIN bars USING (id)
), shapes (layer, shape) AS (
    SELECT 1, xmlelement(name path, xmlattributes('#1e88e5' AS fill, 0.2 AS opacity,
                  format('M%s %sh%3$sL%s %sh-%3$sz', above.x, above.y + 12, width, below.x + width, below.y) AS d))
    FROM ends AS above JOIN ends AS below ON below.stretch = above.stretch AND below.y > above.y,
         round(above.length * above.scale, 1) AS width
    UNION ALL
    SELECT 2, xmlelement(name rect, xmlattributes(20 AS x, y, round(bytes * scale, 1) AS width, 12 AS height, '#cfd8dc' AS fill))
    FROM bars
    UNION ALL
    SELECT 3, xmlelement(name rect, xmlattributes(x, y, round(length * scale, 1) AS width, 12 AS height, '#1e88e5' AS fill))
    FROM ends
    UNION ALL
    -- XML cannot hold control characters, which a file's name can.
    SELECT 4, xmlelement(name text, xmlattributes(20 AS x, y - 5 AS y), regexp_replace(name, '[\x01-\x1f\ufffe\uffff]', '?', 'g'))
    FROM bars
    UNION ALL
    SELECT 4, xmlelement(name text, xmlattributes(20 AS x, coalesce(max(y), 0) + 36 AS y, '#607d8b' AS fill),
                  CASE (SELECT count(*) FROM members) WHEN 0 THEN 'No two files share sound.'
                       WHEN count(*) THEN 'Each bar is a file, and blue is sound that it shares.'
                       ELSE format('These are the first %s of %s files that share sound.', count(*), (SELECT count(*) FROM members)) END)
    FROM bars
)
SELECT xmlelement(name svg,
           xmlattributes('http://www.w3.org/2000/svg' AS xmlns, 800 AS width, (SELECT coalesce(max(y), 0) + 50 FROM bars) AS height,
                         'sans-serif' AS "font-family", 13 AS "font-size"),
           xmlelement(name rect, xmlattributes('100%' AS width, '100%' AS height, 'white' AS fill)),
           xmlagg(shape ORDER BY layer, shape::text))
FROM shapes;
