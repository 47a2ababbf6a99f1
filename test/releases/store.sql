-- What scripts/freeze-release has a release store: graphs of both formats, and batch jobs that are stopped after 3 of their 7 parts.
CREATE EXTENSION pg_minima;
CREATE SCHEMA stored;
CREATE TABLE stored.graphs AS
SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS graph
FROM (VALUES (1, 10, 20, 4, 4), (2, 20, 30, 1.5, -1), (3, 10, 30, 7, 7)) AS roads (id, source, target, cost, reverse_cost);
CREATE TABLE stored.corpus AS
SELECT i AS id, substr(sha256(int4send(i)), 1, 3 + i * 7 % 13) AS data FROM generate_series(1, 14) AS i;
CREATE INDEX ON stored.corpus USING minima (data);
CREATE TABLE stored.keyed AS
SELECT md5(i::text)::uuid AS id, ARRAY[i % 3, i % 4, 7] AS items, minima.pack(ARRAY[i, i * i % 11]) AS embedding
FROM generate_series(1, 14) AS i;

-- 1 --1-- 2 --2-- 3
-- |       v       |    Edge 4 is one way, and may not follow edge 1.
-- 3       4       5    The edges 1, 2, 5 in a row cost 2.5 more.
-- |       v       |
-- 4 --6-- 5 --7-- 6
CREATE TABLE stored.streets AS
SELECT minima.contract(plain) AS contracted, turns, minima.contract(turns) AS contracted_with_turns
FROM (SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS plain
      FROM (VALUES (1, 1, 2, 10, 10), (2, 2, 3, 10, 10), (3, 1, 4, 12, 12), (4, 2, 5, 4, -1), (5, 3, 6, 8, 8), (6, 4, 5, 10, 10),
                   (7, 5, 6, 20, 20)) AS edges (id, source, target, cost, reverse_cost)) AS block,
     minima.with_turns(plain, 'SELECT * FROM (VALUES (ARRAY[1, 4], -1), (ARRAY[1, 2, 5], 2.5)) AS turns (path, cost)', 7) AS turns;

-- Later versions run each action, and must then get the same rows from the question and the answer.
CREATE TABLE stored.checks (action text, question text, answer text);
INSERT INTO stored.checks
SELECT 'SELECT', format('SELECT end_vid, agg_cost FROM stored.streets, minima.path_cost(%s, 1, ARRAY[5, 6])', graph), answer
FROM (VALUES ('contracted', 'VALUES (5, 14), (6, 28)'), ('turns', 'VALUES (5, 22), (6, 30.5::float8)'),
             ('contracted_with_turns', 'VALUES (5, 22), (6, 30.5::float8)')) AS routes (graph, answer);
INSERT INTO stored.checks
SELECT format('CALL minima.store_%s(%L, %s, parts => 7)', search, target, arguments), 'TABLE ' || target,
       format('SELECT * FROM minima.%s_by(NULL::uuid, %s)', search, arguments)
FROM (VALUES ('stored.seeded', 'slice_pairs', $$'SELECT id, items FROM stored.keyed', 8, 4, 0.2, metric => 'hamming', seeded => true$$),
             ('stored.near', 'vector_pairs', $$'SELECT id, embedding FROM stored.keyed', 6, 'l2'$$),
             ('stored.nearest', 'vector_neighbors', $$'SELECT id, embedding FROM stored.keyed', 2$$)) AS jobs (target, search, arguments);

CREATE FUNCTION stop() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    IF (SELECT parts_done FROM minima.jobs ORDER BY started DESC LIMIT 1) = 3
       AND current_query() LIKE '%' || (SELECT target FROM minima.jobs ORDER BY started DESC LIMIT 1) || '%' THEN
        RAISE 'stopped, as intended';
    END IF;
END $$;
CREATE EVENT TRIGGER stop ON ddl_command_start WHEN TAG IN ('COMMENT') EXECUTE FUNCTION stop();
\set ON_ERROR_STOP off
\set VERBOSITY terse
CALL minima.store_slice_pairs('stored.pairs', 'TABLE stored.corpus', 4, 2, 90.5, parts => 7, lags => '[-6,8)');
CALL minima.store_slice_neighbors('stored.neighbors', 'TABLE stored.corpus', 4, 2, 2, parts => 7, metric => 'hamming');
SELECT action FROM stored.checks WHERE action LIKE 'CALL %' \gexec
