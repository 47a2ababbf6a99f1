-- photon_transport against published values and closed forms, within 4 standard errors.
\i sql/include/try.sql
SET jit = off;
CREATE FUNCTION agrees(samples float8[], expected float8) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN abs(avg(x) - expected) <= 4 * stddev(x) / sqrt(count(*)) THEN 'agrees'
                ELSE format('%s for %s', avg(x), expected) END
    FROM unnest(samples) AS x
$$;
CREATE FUNCTION scene(shapes text, source text DEFAULT '{}', max_path float8 DEFAULT NULL) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_build_object('shapes', ('[' || shapes || ']')::jsonb, 'max_path', max_path,
                          'source', '{"position": [0, 0, 0], "direction": [0, 0, 1]}' || source::jsonb);

-- van de Hulst's slab, and Giovanelli's half-space with its 0.04 at entry.
SELECT agrees(array_agg(weight * (direction[3] < 0)::int), 0.09739), agrees(array_agg(weight * (direction[3] > 0)::int), 0.66096)
FROM minima.photon_transport(scene('{"box": {"min": [-50, -50, 0], "max": [50, 50, 0.02]}, "mua": 10, "mus": 90, "g": 0.75, "n": 1}',
                                   max_path => 1000), 200000);
SELECT agrees(array_agg(weight), 0.2600), agrees(array_agg((path[1] = 0)::int), 0.04)
FROM minima.photon_transport(scene('{"box": {"min": [-50, -50, 0], "max": [50, 50, 50]}, "mua": 10, "mus": 90, "g": 0, "n": 1.5}',
                                   max_path => 2), 100000, seed => -1);

-- Clear media. The sphere overrides the box, and the cylinder the sphere: 10 - 4 - 1, 4 - 1 and 2; exp(-1.7) is 0.1827.
SELECT photon, status, round(weight::numeric, 4), start, exit, direction, path
FROM minima.photon_transport(scene('{"box": {"min": [-1, -1, 0], "max": [1, 1, 10]}, "mua": 0.1, "mus": 0},
    {"sphere": {"center": [0, 0, 4], "radius": 2}, "mua": 0.2, "mus": 0},
    {"cylinder": {"from": [-9, 0, 6], "to": [9, 0, 6], "radius": 1}, "mua": 0.3, "mus": 0}',
    '{"position": [0, 0, -1000000], "direction": [0, 0, 5]}'), 2);
-- One that misses, one that times out, and one that runs along the face of a shape of another index.
SELECT status, weight, exit, path
FROM (VALUES ('{"position": [5, 0, -1]}', NULL), ('{"position": [-0.5, 0, 1]}', 2.5), ('{}', NULL)) AS cases (source, max_path),
     minima.photon_transport(scene('{"box": {"min": [-1, -1, 0], "max": [1, 1, 10]}, "mua": 0, "mus": 0},
         {"box": {"min": [-1, -1, 5], "max": [0, 1, 9]}, "mua": 0, "mus": 0, "n": 1.5}', source, max_path), 1);

-- Layers that share faces reflect once at each: a pile of clear plates passes 1 / (1 + the sum of R / (1 - R)).
SELECT agrees(array_agg((direction[3] > 0)::int), 1 / (1 + 4 / 12.0 + 1 / 24.0 + 1 / 8.0))
FROM minima.photon_transport(scene('{"box": {"min": [-9, -9, 0], "max": [9, 9, 0.3]}, "mua": 0, "mus": 0, "n": 1.2},
    {"box": {"min": [-9, -9, 0], "max": [9, 9, 0.1]}, "mua": 0, "mus": 0, "n": 3},
    {"cylinder": {"from": [0, 0, 0.1], "to": [0, 0, 0.3], "radius": 5}, "mua": 0, "mus": 0, "n": 2}'), 20000);

-- At Brewster's angle into n = 4/3, sin = 0.8 becomes 0.6, and half of 0.28^2 is reflected.
SELECT agrees(array_agg((path[1] = 0)::int), 0.0392), round(min(exit[1]) FILTER (WHERE direction[3] > 0)::numeric, 5)
FROM minima.photon_transport(scene('{"box": {"min": [-99, -99, 0], "max": [99, 99, 4]}, "mua": 0, "mus": 0, "n": 1.3333333333}',
                                   '{"direction": [4, 0, 3]}'), 20000);

-- A disk that lies on a slanted face has yet to cross it.
SELECT agrees(array_agg((path[1] = 0)::int), 0.04)
FROM minima.photon_transport(scene('{"cylinder": {"from": [0, 0, 0], "to": [1, 2, 3], "radius": 2}, "mua": 0, "mus": 0, "n": 1.5}',
                                   '{"direction": [1, 2, 3], "radius": 1}'), 20000);
-- The edge of a hidden shape turns nothing: sin = 0.707 becomes 0.471, so the layer is crossed in 1.1339.
SELECT round(mode() WITHIN GROUP (ORDER BY path[3])::numeric, 4)
FROM minima.photon_transport(scene('{"box": {"min": [-9, -9, -1], "max": [9, 9, 1]}, "mua": 0, "mus": 0},
    {"box": {"min": [0, -1, 0], "max": [5, 1, 0.5]}, "mua": 0, "mus": 0},
    {"box": {"min": [-9, -9, 0], "max": [9, 9, 1]}, "mua": 0, "mus": 0, "n": 1.5}', '{"position": [-0.5, 0, -0.5], "direction": [1, 0, 1]}'), 100);
-- The paths of a trapped photon still add up.
SELECT status, abs(path[1] + path[2] - 1e5) < 0.02
FROM minima.photon_transport(scene('{"box": {"min": [-1, -1, -1], "max": [1, 1, 1]}, "mua": 0, "mus": 0, "n": 3},
    {"box": {"min": [0.3, -1, -1], "max": [1, 1, 1]}, "mua": 0, "mus": 0, "n": 3}', '{"direction": [2, 3, 4]}', 1e5), 1);

-- After a path of one mean flight, the mean of the Legendre polynomial P_l of the turn is exp(g_l - 1).
SELECT phase, agrees(array_agg(cosine), exp(g_1 - 1)), agrees(array_agg(1.5 * cosine ^ 2 - 0.5), exp(g_2 - 1))
FROM (VALUES ('"g": 0.8', 0.8, 0.64), ('"g": -0.5', -0.5, 0.25), ('"g": 1e-9', 0, 0), ('"phase": "isotropic"', 0, 0),
             ('"phase": "rayleigh"', 0, 0.1)) AS phases (phase, g_1, g_2),
     minima.photon_transport(scene('{"sphere": {"center": [0, 0, 0], "radius": 9}, "mua": 0, "mus": 1, ' || phase || '}',
                                   '{"direction": [2, -1, -2]}', 1), 30000),
     LATERAL (SELECT (2 * direction[1] - direction[2] - 2 * direction[3]) / 3) AS turn (cosine)
GROUP BY phase, g_1, g_2 ORDER BY phase COLLATE "C";

-- Under light from all sides the mean path in any region is 4 n^2 V / S, however it scatters; S is the outer surface.
-- Disks along the axes and the face diagonals, with twice the photons on a diagonal, stand for all sides.
CREATE TABLE lit AS
SELECT path, start, x, y, z
FROM generate_series(-1, 1) AS x, generate_series(-1, 1) AS y, generate_series(-1, 1) AS z,
     minima.photon_transport(scene('{"sphere": {"center": [0, 0, 0], "radius": 3}, "mua": 0, "mus": 1, "g": 0.5, "n": 1.2},
         {"box": {"min": [0.1, -1, -1], "max": [2.1, 1, 1]}, "mua": 0, "mus": 2, "n": 1.6},
         {"cylinder": {"from": [-1.2, -0.6, -0.8], "to": [-1.2, 0.6, 0.8], "radius": 1}, "mua": 0, "mus": 0.5, "n": 1}',
         format('{"position": [%s, %s, %s], "direction": [%s, %s, %s], "radius": 3}', -4 * x, -4 * y, -4 * z, x, y, z)),
         (ARRAY[0, 3000, 6000, 0])[abs(x) + abs(y) + abs(z) + 1], seed => 9 * x + 3 * y + z)
WHERE (x, y, z) <> (0, 0, 0);
SELECT agrees(array_agg(path[1]), 1.2 ^ 2 * (36 * pi() - 8 - 2 * pi()) / (9 * pi())),
       agrees(array_agg(path[2]), 1.6 ^ 2 * 8 / (9 * pi())), agrees(array_agg(path[3]), 2 / 9.0),
       agrees(array_agg((start[1] + 4 * x) ^ 2 + (start[2] + 4 * y) ^ 2 + (start[3] + 4 * z) ^ 2), 4.5)
FROM lit;

-- It streams.
SELECT photon FROM minima.photon_transport(scene('{"sphere": {"center": [0, 0, 0], "radius": 1}, "mua": 0, "mus": 1}'), 1000000000000) LIMIT 2;

CREATE VIEW good AS SELECT scene('{"box": {"min": [0, 0, 0], "max": [1, 1, 1]}, "mua": 0, "mus": 1}');
SELECT count(*) FROM good, (VALUES (0), (NULL)) AS none (photons), minima.photon_transport(scene, photons);
SELECT try(format('SELECT minima.photon_transport(%L, %s)', scene, photons)) FROM good, unnest(ARRAY[-1, 1000000000001]) AS photons;
SELECT try(format('SELECT minima.photon_transport(%L, 1)', wrong)) FROM good, unnest(ARRAY[
    '7', '[]', scene - 'source', scene || '{"shapes": []}', scene || '{"shapes": {}}', scene || '{"max_path": 0}',
    scene || '{"maxpath": 1}', scene #- '{shapes,0,mus}', scene #- '{shapes,0,box}',
    jsonb_set(scene, '{shapes}', (SELECT jsonb_agg(scene #> '{shapes,0}') FROM good, generate_series(1, 33))),
    jsonb_set(scene, '{shapes,0,mua}', '-1'), jsonb_set(scene, '{shapes,0,g}', '"0.9"'), jsonb_set(scene, '{shapes,0,n}', '1e999'),
    jsonb_set(scene, '{shapes,0,phase}', '"mie"'), jsonb_set(scene, '{shapes,0,box,max}', '[1, 0, 1]'),
    jsonb_set(scene, '{shapes,0,box,min}', '[0, 0]'), jsonb_set(scene, '{shapes,0,box,min,1}', 'null'),
    jsonb_set(scene, '{source,direction}', '[0, 0, 0]'),
    scene('{"sphere": {"centre": [0, 0, 0], "radius": 1}, "mua": 0, "mus": 1}'),
    scene('{"cylinder": {"from": [0, 0, 0], "to": [0, 0, 0], "radius": 1}, "mua": 0, "mus": 1}')]::jsonb[]) AS wrong;

DROP VIEW good;
DROP TABLE lit;
DROP FUNCTION try, agrees, scene;
