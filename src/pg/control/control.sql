-- once: 0.1.0
CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

CREATE OR REPLACE FUNCTION minima.devices() RETURNS SETOF minima.device_info
    AS 'MODULE_PATHNAME', 'minima_devices' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000 ROWS 2;
CALL minima._publish('devices', 'the CPU and each GPU, or why there is no GPU');

CREATE OR REPLACE FUNCTION minima.engine() RETURNS minima.engine_info
    AS 'MODULE_PATHNAME', 'minima_engine' LANGUAGE c VOLATILE PARALLEL SAFE COST 1000;
CALL minima._publish('engine', 'the engine process, which this starts if need be');

CREATE OR REPLACE FUNCTION minima.last_run() RETURNS minima.run_info
    AS 'MODULE_PATHNAME', 'minima_last_run' LANGUAGE c VOLATILE PARALLEL RESTRICTED;
CALL minima._publish('last_run', 'the device and times of this connection''s last table-level call');

CREATE OR REPLACE FUNCTION minima.version() RETURNS text
    AS 'MODULE_PATHNAME', 'minima_version' LANGUAGE c STABLE PARALLEL SAFE;
CALL minima._publish('version', 'the release and build of the module, and so of any engine that answers it');

-- once: 0.1.0
CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

CREATE OR REPLACE FUNCTION minima._activity() RETURNS SETOF minima.activity_info
    AS 'MODULE_PATHNAME', 'minima_activity' LANGUAGE c VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;
CALL minima._publish('_activity', 'internal: read the view activity');

CREATE OR REPLACE VIEW minima.activity AS SELECT * FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';

-- once: 0.1.0
GRANT SELECT ON minima.activity TO PUBLIC;

