-- Before this connection's first call.
SELECT minima.last_run() IS NULL AS no_run;

SELECT device, count(*) > 0 AS listed, bool_and(detail <> '') AS explained FROM minima.devices() GROUP BY 1 ORDER BY 1;
SELECT usable, memory > 0 AS has_memory FROM minima.devices() WHERE device = 'cpu';
SELECT pid = (minima.engine()).pid AS stays, pid <> pg_backend_pid() AS apart,
       started BETWEEN pg_postmaster_start_time() AND clock_timestamp() AS started, cache_bytes >= 0 AS has_cache
FROM minima.engine();

-- 300 x 299 / 2 pairs, too many to run in place.
SET minima.threads = 2;
SELECT count(*) FROM minima.slice_pairs('SELECT i, sha512(int4send(i)) FROM generate_series(1, 300) AS i', 8, 1);
SELECT operation, current_setting('minima.device') IN ('auto', device) AS as_asked,
       read_ms > 0 AND compute_ms > 0 AND read_ms + compute_ms <= total_ms AS adds_up, cached
FROM minima.last_run();

-- A function of two vectors is not a table-level call.
SELECT minima.slice_distance('a', 'c', 1, 1), operation FROM minima.last_run();

SET minima.device = 'tpu';
SET minima.threads = -1;

-- Every function has a comment.
SELECT proname FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL;
