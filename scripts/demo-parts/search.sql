VACUUM corpus;
\pset footer off

\pset title 'Devices'
SELECT device, name, usable, detail FROM minima.devices();

-- Each of the ten closest pairs is among the ten nearest neighbours of its smaller id.
\pset title 'The closest pairs'
SELECT id_a, id_b, round(distance::numeric, 3) AS distance, offset_a, offset_b
FROM minima.slice_neighbors('SELECT id, data FROM corpus', :size, :shift, k => 10) AS found
WHERE id_a < id_b
ORDER BY found.distance, id_a, id_b
LIMIT 10;

\pset title 'That search'
SELECT vectors, vectors * (vectors - 1) / 2 AS pairs, device, round(read_ms) AS read_ms,
       round(compute_ms) AS compute_ms, round(total_ms) AS total_ms
FROM minima.last_run(), (SELECT count(*) AS vectors FROM corpus WHERE data <> '') AS counted;
