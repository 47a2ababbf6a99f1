SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA stored;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE stored.corpus (
    id integer,
    data bytea
);
CREATE TABLE stored.graphs (
    graph minima.graph
);
CREATE TABLE stored.neighbors (
    id_a bigint,
    id_b bigint,
    rank integer,
    distance double precision,
    offset_a integer,
    offset_b integer
);
CREATE TABLE stored.pairs (
    id_a bigint,
    id_b bigint,
    distance double precision,
    offset_a integer,
    offset_b integer
);
INSERT INTO stored.corpus VALUES
	(1, '\xb40711a88c7039756fb8'),
	(2, '\x433ebf5b'),
	(3, '\x88185d128d9922e0e6bcd3'),
	(4, '\x1bc5d0e3df'),
	(5, '\x221f8af2372a95064f2ef7d7'),
	(6, '\xb253668f6b59'),
	(7, '\x1561ade0621c5acf44b780521f'),
	(8, '\x17eb70034b5b71'),
	(9, '\x3b28a6c3766c6295adad976d3497'),
	(10, '\xe084a105a7b7d599'),
	(11, '\x390b36a09502b05d4f8c27aea2636c'),
	(12, '\xc22ceee66b8ab10448'),
	(13, '\x8092fe'),
	(14, '\x7fde8eebf388fcff667a');
INSERT INTO stored.graphs VALUES
	('AQAAAAMAAAAAAAAAAwAAAAAAAAD0f0Vp8/mKDYOY7NlDb8KPAdOh9DN87utEacruNUViawoAAAAAAAAAFAAAAAAAAAAeAAAAAAAAAAEAAAAAAAAAAAAAAAEAAAAAAAAAAAAQQAAAAAAAABBAAwAAAAAAAAAAAAAAAgAAAAAAAAAAABxAAAAAAAAAHEACAAAAAAAAAAEAAAACAAAAAAAAAAAA+D8AAAAAAADwvw==');
INSERT INTO stored.neighbors VALUES
	(1, 7, 1, 2.25, 2, 0),
	(1, 11, 2, 2.25, 6, 6),
	(2, 5, 1, 2, 0, 8),
	(2, 6, 2, 3, 0, 2),
	(3, 7, 1, 2.25, 6, 2),
	(3, 9, 2, 2.5, 6, 2),
	(4, 7, 1, 2.5, 0, 6),
	(4, 13, 2, 2.6666666666666665, 2, 0);
INSERT INTO stored.pairs VALUES
	(1, 2, 57, 2, 0),
	(1, 3, 43, 4, 4),
	(1, 4, 55.5, 2, 0),
	(1, 5, 48.5, 6, 0),
	(1, 6, 34.5, 4, 0),
	(1, 7, 27, 2, 8),
	(1, 8, 45.25, 4, 2),
	(1, 9, 13.25, 4, 10),
	(1, 10, 46.5, 0, 2),
	(1, 11, 25, 4, 6),
	(3, 4, 23.75, 6, 0),
	(3, 5, 18.25, 0, 6),
	(3, 6, 49.75, 2, 0),
	(3, 7, 30, 2, 4),
	(3, 8, 34, 0, 2),
	(2, 3, 45.5, 0, 2),
	(2, 4, 82, 0, 0),
	(2, 5, 39.75, 0, 4),
	(2, 6, 50.5, 0, 2),
	(2, 7, 58, 0, 0),
	(2, 8, 55, 0, 2),
	(2, 9, 39.75, 0, 0),
	(2, 10, 66.75, 0, 2),
	(2, 11, 39.75, 0, 4),
	(2, 12, 54.25, 0, 4),
	(2, 13, 69.33333333333333, 0, 0),
	(2, 14, 86.25, 0, 2),
	(1, 12, 66.25, 2, 4),
	(1, 13, 81, 4, 0),
	(1, 14, 64.25, 6, 0),
	(5, 6, 56.5, 6, 0),
	(4, 5, 64.5, 0, 0),
	(4, 7, 36, 0, 0),
	(4, 8, 90.5, 0, 0),
	(4, 9, 52, 0, 6),
	(4, 10, 58.25, 0, 4),
	(4, 11, 87, 0, 2),
	(4, 12, 88.25, 0, 0),
	(4, 13, 64, 2, 0),
	(4, 14, 49.75, 0, 0),
	(3, 9, 30.75, 2, 0),
	(3, 10, 34.25, 2, 2),
	(3, 11, 32.5, 4, 8),
	(3, 12, 60.25, 0, 4),
	(3, 13, 65.33333333333333, 6, 0),
	(3, 14, 46, 6, 2);
CREATE POLICY minima_job ON stored.neighbors AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.neighbors IS '{"done": "{[0,3)}", "rows": 8, "input": {"query": "70926d5ee8afdf494da19d32f57e4c08", "against": null}, "parts": 7, "format": 1, "started": "2026-12-25T21:20:04.255755+00:00", "finished": null, "arguments": {"k": 2, "lags": null, "size": 4, "shift": 2, "metric": "hamming", "queries": "0806572ba94ab22f6d0b80381152680fcf42f6e6681f00713a3e1bd4de845db0", "max_distance": "Infinity", "min_activity": "0"}}';
CREATE POLICY minima_job ON stored.pairs AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.pairs IS '{"done": "{[0,3)}", "rows": 46, "input": {"query": "70926d5ee8afdf494da19d32f57e4c08", "against": null}, "parts": 7, "format": 1, "started": "2026-12-25T21:20:04.235677+00:00", "finished": null, "arguments": {"k": null, "lags": "[-6,8)", "size": 4, "shift": 2, "metric": "l1", "queries": "0806572ba94ab22f6d0b80381152680fcf42f6e6681f00713a3e1bd4de845db0", "max_distance": "90.5", "min_activity": "0"}}';
