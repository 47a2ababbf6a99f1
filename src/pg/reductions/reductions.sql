CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

CREATE FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    AS 'MODULE_PATHNAME', 'minima_segment_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
COMMENT ON FUNCTION minima.segment_min IS 'the first least element of each run of width elements, and its position';

CREATE FUNCTION minima.broadcast_min(
    data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false
) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_broadcast_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima.broadcast_min IS 'each element replaced by its segment''s minimum, or by its excess over it';

CREATE FUNCTION minima._deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION minima._deserialize IS 'internal: takes a parallel worker''s result';

CREATE FUNCTION minima._elementwise_min_add(internal, bytea, text) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima._elementwise_min_add IS 'internal: a step of elementwise_min';

CREATE FUNCTION minima._elementwise_min_finish(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima._elementwise_min_finish IS 'internal: the result of elementwise_min';

CREATE FUNCTION minima._elementwise_min_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION minima._elementwise_min_serialize IS 'internal: a parallel worker''s elementwise_min';

CREATE FUNCTION minima._elementwise_min_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION minima._elementwise_min_combine IS 'internal: joins two results of elementwise_min';

CREATE AGGREGATE minima.elementwise_min(data bytea, element text) (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.elementwise_min(bytea, text) IS 'the least element at each position of a group''s vectors';

CREATE FUNCTION minima._arg_min_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION minima._arg_min_add IS 'internal: a step of arg_min';

CREATE FUNCTION minima._arg_max_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_max_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
COMMENT ON FUNCTION minima._arg_max_add IS 'internal: a step of arg_max';

CREATE FUNCTION minima._arg_finish(internal, anyelement, anycompatible) RETURNS anyelement
    AS 'MODULE_PATHNAME', 'minima_arg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_finish IS 'internal: the result of arg_min or arg_max';

CREATE FUNCTION minima._arg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_arg_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_serialize IS 'internal: a parallel worker''s arg_min or arg_max';

CREATE FUNCTION minima._arg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION minima._arg_combine IS 'internal: joins two results of arg_min or arg_max';

CREATE AGGREGATE minima.arg_min(key anyelement, value anycompatible) (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_min(anyelement, anycompatible) IS 'the key of the least value; of several, the smallest';

CREATE AGGREGATE minima.arg_max(key anyelement, value anycompatible) (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_max(anyelement, anycompatible) IS 'the key of the greatest value; of several, the smallest';

