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
CREATE TABLE stored.checks (
    action text,
    question text,
    answer text
);
CREATE TABLE stored.corpus (
    id integer,
    data bytea
);
CREATE TABLE stored.graphs (
    graph minima.graph
);
CREATE TABLE stored.keyed (
    id uuid,
    items integer[],
    embedding bytea
);
CREATE TABLE stored.near (
    id_a uuid,
    id_b uuid,
    distance double precision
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
CREATE TABLE stored.seeded (
    id_a uuid,
    id_b uuid,
    distance double precision,
    offset_a integer,
    offset_b integer
);
CREATE TABLE stored.streets (
    contracted minima.graph,
    turns minima.graph,
    contracted_with_turns minima.graph
);
INSERT INTO stored.checks VALUES
	('SELECT', 'SELECT end_vid, agg_cost FROM stored.streets, minima.path_cost(contracted, 1, ARRAY[5, 6])', 'VALUES (5, 14), (6, 28)'),
	('SELECT', 'SELECT end_vid, agg_cost FROM stored.streets, minima.path_cost(turns, 1, ARRAY[5, 6])', 'VALUES (5, 22), (6, 30.5::float8)'),
	('SELECT', 'SELECT end_vid, agg_cost FROM stored.streets, minima.path_cost(contracted_with_turns, 1, ARRAY[5, 6])', 'VALUES (5, 22), (6, 30.5::float8)'),
	('CALL minima.store_slice_pairs(''stored.seeded'', ''SELECT id, items FROM stored.keyed'', 8, 4, 0.2, metric => ''hamming'', seeded => true, parts => 7)', 'TABLE stored.seeded', 'SELECT * FROM minima.slice_pairs_by(NULL::uuid, ''SELECT id, items FROM stored.keyed'', 8, 4, 0.2, metric => ''hamming'', seeded => true)'),
	('CALL minima.store_vector_pairs(''stored.near'', ''SELECT id, embedding FROM stored.keyed'', 6, ''l2'', parts => 7)', 'TABLE stored.near', 'SELECT * FROM minima.vector_pairs_by(NULL::uuid, ''SELECT id, embedding FROM stored.keyed'', 6, ''l2'')'),
	('CALL minima.store_vector_neighbors(''stored.nearest'', ''SELECT id, embedding FROM stored.keyed'', 2, parts => 7)', 'TABLE stored.nearest', 'SELECT * FROM minima.vector_neighbors_by(NULL::uuid, ''SELECT id, embedding FROM stored.keyed'', 2)');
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
INSERT INTO stored.keyed VALUES
	('c4ca4238-a0b9-2382-0dcc-509a6f75849b', '{1,1,7}', '\x0000803f0000803f'),
	('c81e728d-9d4c-2f63-6f06-7f89cc14862c', '{2,2,7}', '\x0000004000008040'),
	('eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', '{0,3,7}', '\x0000404000001041'),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', '{1,0,7}', '\x000080400000a040'),
	('e4da3b7f-bbce-2345-d777-2b0674a318d5', '{2,1,7}', '\x0000a04000004040'),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '{0,2,7}', '\x0000c04000004040'),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', '{1,3,7}', '\x0000e0400000a040'),
	('c9f0f895-fb98-ab91-59f5-1fd0297e236d', '{2,0,7}', '\x0000004100001041'),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', '{0,1,7}', '\x0000104100008040'),
	('d3d94468-02a4-4259-755d-38e6d163e820', '{1,2,7}', '\x000020410000803f'),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', '{2,3,7}', '\x0000304100000000'),
	('c20ad4d7-6fe9-7759-aa27-a0c99bff6710', '{0,0,7}', '\x000040410000803f'),
	('c51ce410-c124-a10e-0db5-e4b97fc2af39', '{1,1,7}', '\x0000504100008040'),
	('aab32389-22bc-c25a-6f60-6eb525ffdc56', '{2,2,7}', '\x0000604100001041');
INSERT INTO stored.near VALUES
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 3.1622776601683795),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 5.830951894845301),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '8f14e45f-ceea-167a-5a36-dedd4bea2543', 2.23606797749979),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'a87ff679-a2f3-e71d-9181-a67b7542122c', 2.8284271247461903),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'c4ca4238-a0b9-2382-0dcc-509a6f75849b', 5.385164807134504),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 4.123105625617661),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'd3d94468-02a4-4259-755d-38e6d163e820', 4.47213595499958),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 1),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', '6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 4.47213595499958),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', '8f14e45f-ceea-167a-5a36-dedd4bea2543', 2.23606797749979),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'a87ff679-a2f3-e71d-9181-a67b7542122c', 5.0990195135927845),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 4.242640687119285),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c9f0f895-fb98-ab91-59f5-1fd0297e236d', 5.0990195135927845),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'd3d94468-02a4-4259-755d-38e6d163e820', 3.1622776601683795),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 4.123105625617661),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 1.4142135623730951),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 4.47213595499958),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'd3d94468-02a4-4259-755d-38e6d163e820', 1.4142135623730951);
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
INSERT INTO stored.seeded VALUES
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 0.125, 0, 0),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', 0.125, 0, 0),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 0.125, 4, 0),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'd3d94468-02a4-4259-755d-38e6d163e820', 0, 4, 4),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', '8f14e45f-ceea-167a-5a36-dedd4bea2543', 0.125, 4, 4),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'a87ff679-a2f3-e71d-9181-a67b7542122c', 0.125, 4, 4),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'aab32389-22bc-c25a-6f60-6eb525ffdc56', 0, 4, 4),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 0, 4, 4),
	('1679091c-5a88-0faf-6fb5-e6087eb1b2dc', 'c9f0f895-fb98-ab91-59f5-1fd0297e236d', 0.125, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 0.125, 0, 0),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', '8f14e45f-ceea-167a-5a36-dedd4bea2543', 0.125, 4, 0),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 0, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', '6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 0.125, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'a87ff679-a2f3-e71d-9181-a67b7542122c', 0.125, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c4ca4238-a0b9-2382-0dcc-509a6f75849b', 0, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 0, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'c9f0f895-fb98-ab91-59f5-1fd0297e236d', 0.125, 4, 4),
	('45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26', 'eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', 0.125, 0, 0),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'aab32389-22bc-c25a-6f60-6eb525ffdc56', 0.125, 0, 0),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 0.125, 0, 0),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'd3d94468-02a4-4259-755d-38e6d163e820', 0.125, 0, 4),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 0.125, 0, 0),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', '8f14e45f-ceea-167a-5a36-dedd4bea2543', 0, 4, 4),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', 0, 4, 4),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'c4ca4238-a0b9-2382-0dcc-509a6f75849b', 0.125, 4, 4),
	('6512bd43-d9ca-a6e0-2c99-0b0a82652dca', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 0.125, 4, 4),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'c4ca4238-a0b9-2382-0dcc-509a6f75849b', 0.125, 0, 0),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 0.125, 0, 0),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'd3d94468-02a4-4259-755d-38e6d163e820', 0.125, 0, 0),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'aab32389-22bc-c25a-6f60-6eb525ffdc56', 0.125, 4, 4),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 0.125, 4, 4),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 0.125, 0, 4),
	('8f14e45f-ceea-167a-5a36-dedd4bea2543', 'eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', 0, 4, 4),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'c4ca4238-a0b9-2382-0dcc-509a6f75849b', 0.125, 0, 0),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'c51ce410-c124-a10e-0db5-e4b97fc2af39', 0.125, 0, 0),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'd3d94468-02a4-4259-755d-38e6d163e820', 0.125, 0, 0),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'c9f0f895-fb98-ab91-59f5-1fd0297e236d', 0, 4, 4),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3', 0.125, 4, 0),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'aab32389-22bc-c25a-6f60-6eb525ffdc56', 0.125, 4, 4),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 0, 4, 4),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 0.125, 4, 4),
	('a87ff679-a2f3-e71d-9181-a67b7542122c', 'e4da3b7f-bbce-2345-d777-2b0674a318d5', 0.125, 4, 4),
	('aab32389-22bc-c25a-6f60-6eb525ffdc56', 'c81e728d-9d4c-2f63-6f06-7f89cc14862c', 0, 0, 0),
	('aab32389-22bc-c25a-6f60-6eb525ffdc56', 'c9f0f895-fb98-ab91-59f5-1fd0297e236d', 0.125, 0, 0),
	('aab32389-22bc-c25a-6f60-6eb525ffdc56', 'c20ad4d7-6fe9-7759-aa27-a0c99bff6710', 0.125, 4, 4);
INSERT INTO stored.streets VALUES
	('AgAAAAYAAAAAAAAABwAAAAAAAABhA26pd5tx6aPh7F3cDehyE9JJQPuWV5/QQ099NRhgswEAAAAAAAAAAgAAAAAAAAADAAAAAAAAAAQAAAAAAAAABQAAAAAAAAAGAAAAAAAAAAEAAAAAAAAAAAAAAAEAAAAAAAAAAAAkQAAAAAAAACRAAwAAAAAAAAAAAAAAAwAAAAAAAAAAAChAAAAAAAAAKEACAAAAAAAAAAEAAAACAAAAAAAAAAAAJEAAAAAAAAAkQAQAAAAAAAAAAQAAAAQAAAAAAAAAAAAQQAAAAAAAAPC/BQAAAAAAAAACAAAABQAAAAAAAAAAACBAAAAAAAAAIEAGAAAAAAAAAAMAAAAEAAAAAAAAAAAAJEAAAAAAAAAkQAcAAAAAAAAABAAAAAUAAAAAAAAAAAA0QAAAAAAAADRABgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA8L8DAAAABQAAAAEAAAACAAAABAAAAAAAAAA=', 'AgAAAAYAAAAAAAAABwAAAAAAAAAc5cZtxkR38f1z8dVUT6bGKnGB8P4XPJIa+h2pMy2NsgEAAAAAAAAAAgAAAAAAAAADAAAAAAAAAAQAAAAAAAAABQAAAAAAAAAGAAAAAAAAAAEAAAAAAAAAAAAAAAEAAAAAAAAAAAAkQAAAAAAAACRAAwAAAAAAAAAAAAAAAwAAAAAAAAAAAChAAAAAAAAAKEACAAAAAAAAAAEAAAACAAAAAAAAAAAAJEAAAAAAAAAkQAQAAAAAAAAAAQAAAAQAAAAAAAAAAAAQQAAAAAAAAPC/BQAAAAAAAAACAAAABQAAAAAAAAAAACBAAAAAAAAAIEAGAAAAAAAAAAMAAAAEAAAAAAAAAAAAJEAAAAAAAAAkQAcAAAAAAAAABAAAAAUAAAAAAAAAAAA0QAAAAAAAADRAAAAAAAAAAAACAAAAAAAAAAUAAAAAAAAAAAAAAAAAHEAAAAAAAAAEQAMAAAAAAAAAAAAAAAAA8H8CAAAAAAAAAAEAAAAAAAAAAgAAAAAAAAAFAAAAAAAAAAEAAAAAAAAABAAAAAAAAAA=', 'AgAAAAYAAAAAAAAABwAAAAAAAAAWLt3VUqi8XgDm/7dmuxgFuYyQkglEhIfHVH9BH/NjTQEAAAAAAAAAAgAAAAAAAAADAAAAAAAAAAQAAAAAAAAABQAAAAAAAAAGAAAAAAAAAAEAAAAAAAAAAAAAAAEAAAAAAAAAAAAkQAAAAAAAACRAAwAAAAAAAAAAAAAAAwAAAAAAAAAAAChAAAAAAAAAKEACAAAAAAAAAAEAAAACAAAAAAAAAAAAJEAAAAAAAAAkQAQAAAAAAAAAAQAAAAQAAAAAAAAAAAAQQAAAAAAAAPC/BQAAAAAAAAACAAAABQAAAAAAAAAAACBAAAAAAAAAIEAGAAAAAAAAAAMAAAAEAAAAAAAAAAAAJEAAAAAAAAAkQAcAAAAAAAAABAAAAAUAAAAAAAAAAAA0QAAAAAAAADRABgAAAAAAAAACAAAAAAAAAAUAAAAAAAAAAAAAAAAAHEAAAAAAAAAEQAMAAAAAAAAAAAAAAAAA8H8CAAAAAAAAAAEAAAAAAAAAAgAAAAAAAAAFAAAAAAAAAAEAAAAAAAAABAAAAAAAAAADAAAABQAAAAEAAAACAAAABAAAAAAAAAA=');
CREATE INDEX corpus_data_idx ON stored.corpus USING minima (data);
CREATE POLICY minima_job ON stored.near AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.near IS '{"done": "{[0,3)}", "rows": 19, "input": {"query": "81bc59186f73661a10418ad9d7f75b3f", "against": null}, "parts": 7, "format": 1, "started": "2027-01-01T01:11:46.283748+00:00", "finished": null, "arguments": {"k": null, "metric": "l2", "queries": "c4b98400def8a1980e4520e88cfd8c1fa1ee63a8d493e8b568dc29f22a9335af", "unrounded": true, "max_distance": "6"}}';
CREATE POLICY minima_job ON stored.neighbors AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.neighbors IS '{"done": "{[0,3)}", "rows": 8, "input": {"query": "70926d5ee8afdf494da19d32f57e4c08", "against": null}, "parts": 7, "format": 1, "started": "2027-01-01T01:11:46.269503+00:00", "finished": null, "arguments": {"k": 2, "lags": null, "size": 4, "shift": 2, "metric": "hamming", "seeded": false, "queries": "0806572ba94ab22f6d0b80381152680fcf42f6e6681f00713a3e1bd4de845db0", "max_distance": "Infinity", "min_activity": "0"}}';
CREATE POLICY minima_job ON stored.pairs AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.pairs IS '{"done": "{[0,3)}", "rows": 46, "input": {"query": "70926d5ee8afdf494da19d32f57e4c08", "against": null}, "parts": 7, "format": 1, "started": "2027-01-01T01:11:46.256725+00:00", "finished": null, "arguments": {"k": null, "lags": "[-6,8)", "size": 4, "shift": 2, "metric": "l1", "seeded": false, "queries": "0806572ba94ab22f6d0b80381152680fcf42f6e6681f00713a3e1bd4de845db0", "max_distance": "90.5", "min_activity": "0"}}';
CREATE POLICY minima_job ON stored.seeded AS RESTRICTIVE USING (true);
COMMENT ON POLICY minima_job ON stored.seeded IS '{"done": "{[0,3)}", "rows": 45, "input": {"query": "29df25cc1d82f13611c0ef3c7eff1da8", "against": null}, "parts": 7, "format": 1, "started": "2027-01-01T01:11:46.275855+00:00", "finished": null, "arguments": {"k": null, "lags": null, "size": 8, "shift": 4, "metric": "hamming", "seeded": true, "queries": "b1498ce50f61be88d2eef9d9a7a3146bc4541d43b7b9b65a4955063933b4b219", "max_distance": "0.2", "min_activity": "0"}}';
