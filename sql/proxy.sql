-- The proxy, with this database as both of its nodes. test/server/proxy_test.cpp has real ones, and the passwords.
\i sql/include/try.sql
CREATE EXTENSION pg_minima_proxy;
CREATE EXTENSION postgres_fdw;
DO $$ BEGIN
    EXECUTE format('CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L, dbname %L)',
                   split_part(current_setting('unix_socket_directories'), ',', 1), current_setting('port'), current_database());
    EXECUTE format('CREATE USER MAPPING FOR CURRENT_USER SERVER here OPTIONS (user %L)', current_user);
END $$;
CREATE SERVER farm FOREIGN DATA WRAPPER minima OPTIONS (nodes 'here, here');
CREATE TABLE words (id, data) AS VALUES (1, bytea 'abc'), (2, 'abd'), (3, 'abg');

-- The last bytes differ by 1, 4 and 3. Quotes, backslashes and per cent signs reach the nodes as they are.
SELECT id_a, id_b, 3 * distance FROM minima.proxy_slice_pairs('farm', $$SELECT * FROM words WHERE 'it''s \%s' <> 'x'$$, 3, 3) ORDER BY 1, 2;
SELECT id_a, id_b, rank FROM minima.proxy_slice_neighbors('farm', 'TABLE words', 3, 3) ORDER BY 1;
SELECT * FROM minima.proxy_path_cost('farm', minima.grid('0000'), ARRAY[3, 0, 1, 0], ARRAY[2]);

-- More rows than one fetch takes: 300 * 299 / 2.
SELECT count(*), count(DISTINCT (id_a, id_b))
FROM minima.proxy_slice_pairs('farm', 'SELECT i, int4send(i) FROM generate_series(1, 300) AS i', 4, 4);

-- The nearest of 1, 2 and 4 are 2, 1 and 2.
SELECT * FROM minima.proxy_vector_neighbors('farm', 'SELECT i, ARRAY[i] FROM unnest(ARRAY[1, 2, 4]) AS i', metric => 'l1');
CALL minima.store_slice_pairs('stored', 'SELECT (11 * id)::char(2), data FROM words', 3, 3, server => 'farm');
SELECT id_a, id_b, 3 * distance FROM stored ORDER BY 1, 2;

SELECT try($$SELECT * FROM minima.proxy_slice_pairs('farm', 'TABLE words', 0, 3)$$);
SELECT try($$SELECT * FROM minima.proxy_slice_pairs('farm', 'SELECT pg_backend_pid(), data FROM words LIMIT 1', 3, 3)$$);
SELECT try($$SELECT * FROM minima.proxy_slice_pairs('nowhere', 'TABLE words', 3, 3)$$);
SELECT try($$SELECT * FROM minima.proxy_slice_pairs('here', 'TABLE words', 3, 3)$$);
ALTER SERVER farm OPTIONS (SET nodes 'here, there');
SELECT try($$SELECT * FROM minima.proxy_slice_pairs('farm', 'TABLE words', 3, 3)$$);

SET client_min_messages = warning;
DROP EXTENSION pg_minima_proxy, postgres_fdw CASCADE;
\set SHOW_CONTEXT never
CALL minima.store_slice_pairs('stored', 'TABLE words', 3, 3, server => 'farm');
DROP FUNCTION try;
DROP TABLE words, stored;
