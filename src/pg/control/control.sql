CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

CREATE FUNCTION minima.devices() RETURNS SETOF minima.device_info
    AS 'MODULE_PATHNAME', 'minima_devices' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000 ROWS 2;
COMMENT ON FUNCTION minima.devices IS 'the CPU and each GPU, or why there is no GPU';

CREATE FUNCTION minima.engine() RETURNS minima.engine_info
    AS 'MODULE_PATHNAME', 'minima_engine' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION minima.engine IS 'the engine process, which this starts if need be';

CREATE FUNCTION minima.last_run() RETURNS minima.run_info
    AS 'MODULE_PATHNAME', 'minima_last_run' LANGUAGE c VOLATILE PARALLEL RESTRICTED;
COMMENT ON FUNCTION minima.last_run IS 'the device and times of this connection''s last table-level call';

CREATE FUNCTION minima.version() RETURNS text
    AS 'MODULE_PATHNAME', 'minima_version' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima.version IS 'the release and build of the module, and so of any engine that answers it';

CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

CREATE FUNCTION minima._activity() RETURNS SETOF minima.activity_info
    AS 'MODULE_PATHNAME', 'minima_activity' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
COMMENT ON FUNCTION minima._activity IS 'internal: read the view activity';

CREATE VIEW minima.activity AS SELECT * FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';
GRANT SELECT ON minima.activity TO PUBLIC;
