-- What scripts/freeze-release has a release store: a graph, and two batch jobs that are stopped after 3 of their 7 parts.
CREATE EXTENSION pg_minima;
CREATE SCHEMA stored;
CREATE TABLE stored.graphs AS
SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS graph
FROM (VALUES (1, 10, 20, 4, 4), (2, 20, 30, 1.5, -1), (3, 10, 30, 7, 7)) AS roads (id, source, target, cost, reverse_cost);
CREATE TABLE stored.corpus AS
SELECT i AS id, substr(sha256(int4send(i)), 1, 3 + i * 7 % 13) AS data FROM generate_series(1, 14) AS i;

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
