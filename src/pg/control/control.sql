-- once: 0.1.0
CREATE TYPE minima.device_info AS (device text, name text, memory bigint, usable boolean, detail text);
CREATE TYPE minima.engine_info AS (pid int, started timestamptz, restarts int, cache_bytes bigint);
CREATE TYPE minima.run_info AS (
    operation text, device text, read_ms float8, compute_ms float8, total_ms float8, cached boolean
);

--- the CPU and each GPU, or why there is no GPU
FUNCTION minima.devices() RETURNS SETOF minima.device_info VOLATILE PARALLEL SAFE COST 1000 ROWS 2;

--- the engine process, which this starts if need be
FUNCTION minima.engine() RETURNS minima.engine_info VOLATILE PARALLEL SAFE COST 1000;

--- the device and times of this connection's last table-level call
FUNCTION minima.last_run() RETURNS minima.run_info VOLATILE PARALLEL RESTRICTED;

--- the release and build of the module, and so of any engine that answers it
FUNCTION minima.version() RETURNS text STABLE PARALLEL SAFE;

-- once: 0.1.0
CREATE TYPE minima.activity_info AS (
    pid int, operation text, device text, state text, done float8, total float8, started timestamptz
);

-- Its type is frozen, so the cards come after the name of the device.
--- read the views activity and card_activity
FUNCTION minima._activity() RETURNS SETOF minima.activity_info VOLATILE PARALLEL RESTRICTED COST 1000 ROWS 10;

CREATE OR REPLACE VIEW minima.activity AS
SELECT pid, operation, split_part(device, ' ', 1) AS device, state, done, total, started FROM minima._activity();
COMMENT ON VIEW minima.activity IS 'the calls in the engine and their progress';

-- once: 0.1.0
GRANT SELECT ON minima.activity TO PUBLIC;

CREATE OR REPLACE VIEW minima.card_activity AS
SELECT card::int, pid, operation, state, started FROM minima._activity(), string_to_table(split_part(device, ' ', 2), ',') AS card;
COMMENT ON VIEW minima.card_activity IS 'the calls on each GPU';

-- once: 0.3.0
GRANT SELECT ON minima.card_activity TO PUBLIC;
