-- once: 0.1.0
CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

--- the first least element of each run of width elements, and its position
FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;

--- each element replaced by its segment's minimum, or by its excess over it
FUNCTION minima.broadcast_min(
    data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false
) RETURNS bytea
    IMMUTABLE STRICT PARALLEL SAFE COST 100;

--- takes a parallel worker's result
FUNCTION minima._deserialize(bytea, internal) RETURNS internal IMMUTABLE STRICT PARALLEL SAFE;

--- a step of elementwise_min
FUNCTION minima._elementwise_min_add(state internal, data bytea, element text) RETURNS internal IMMUTABLE PARALLEL SAFE COST 10;

--- the result of elementwise_min
FUNCTION minima._elementwise_min_finish(internal) RETURNS bytea IMMUTABLE PARALLEL SAFE COST 100;

--- a parallel worker's elementwise_min
FUNCTION minima._elementwise_min_serialize(internal) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 100;

--- joins two results of elementwise_min
FUNCTION minima._elementwise_min_combine(internal, internal) RETURNS internal IMMUTABLE PARALLEL SAFE COST 10;

--- the least element at each position of a group's vectors
AGGREGATE minima.elementwise_min(data bytea, element text) (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);

--- a step of arg_min
FUNCTION minima._arg_min_add(internal, anyelement, anycompatible) RETURNS internal IMMUTABLE PARALLEL SAFE COST 2;

--- a step of arg_max
FUNCTION minima._arg_max_add(internal, anyelement, anycompatible) RETURNS internal IMMUTABLE PARALLEL SAFE COST 2;

--- the result of arg_min or arg_max
FUNCTION minima._arg_finish(internal, anyelement, anycompatible) RETURNS anyelement IMMUTABLE PARALLEL SAFE;

--- a parallel worker's arg_min or arg_max
FUNCTION minima._arg_serialize(internal) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE;

--- joins two results of arg_min or arg_max
FUNCTION minima._arg_combine(internal, internal) RETURNS internal IMMUTABLE PARALLEL SAFE;

--- the key of the least value; of several, the smallest
AGGREGATE minima.arg_min(key anyelement, value anycompatible) (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);

--- the key of the greatest value; of several, the smallest
AGGREGATE minima.arg_max(key anyelement, value anycompatible) (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
