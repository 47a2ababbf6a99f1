-- once: 0.1.0
CREATE TYPE minima.segment_minimum AS (segment int, minimum float8, "position" int);

CREATE OR REPLACE FUNCTION minima.segment_min(data bytea, width int, element text DEFAULT 'float32')
    RETURNS SETOF minima.segment_minimum
    AS 'MODULE_PATHNAME', 'minima_segment_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100 ROWS 100;
CALL minima._publish('segment_min', 'the first least element of each run of width elements, and its position');

CREATE OR REPLACE FUNCTION minima.broadcast_min(
    data bytea, width int, element text DEFAULT 'float32', subtract boolean DEFAULT false
) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_broadcast_min' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('broadcast_min', 'each element replaced by its segment''s minimum, or by its excess over it');

CREATE OR REPLACE FUNCTION minima._deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_deserialize', 'internal: takes a parallel worker''s result');

CREATE OR REPLACE FUNCTION minima._elementwise_min_add(state internal, data bytea, element text) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_elementwise_min_add', 'internal: a step of elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_finish(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
CALL minima._publish('_elementwise_min_finish', 'internal: the result of elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100;
CALL minima._publish('_elementwise_min_serialize', 'internal: a parallel worker''s elementwise_min');

CREATE OR REPLACE FUNCTION minima._elementwise_min_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_elementwise_min_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;
CALL minima._publish('_elementwise_min_combine', 'internal: joins two results of elementwise_min');

CREATE OR REPLACE AGGREGATE minima.elementwise_min(data bytea, element text) (
    SFUNC = minima._elementwise_min_add, STYPE = internal, SSPACE = 2048, FINALFUNC = minima._elementwise_min_finish,
    SERIALFUNC = minima._elementwise_min_serialize, DESERIALFUNC = minima._deserialize,
    COMBINEFUNC = minima._elementwise_min_combine, PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.elementwise_min(bytea, text) IS 'the least element at each position of a group''s vectors';

CREATE OR REPLACE FUNCTION minima._arg_min_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_min_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
CALL minima._publish('_arg_min_add', 'internal: a step of arg_min');

CREATE OR REPLACE FUNCTION minima._arg_max_add(internal, anyelement, anycompatible) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_max_add' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2;
CALL minima._publish('_arg_max_add', 'internal: a step of arg_max');

CREATE OR REPLACE FUNCTION minima._arg_finish(internal, anyelement, anycompatible) RETURNS anyelement
    AS 'MODULE_PATHNAME', 'minima_arg_finish' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CALL minima._publish('_arg_finish', 'internal: the result of arg_min or arg_max');

CREATE OR REPLACE FUNCTION minima._arg_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_arg_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
CALL minima._publish('_arg_serialize', 'internal: a parallel worker''s arg_min or arg_max');

CREATE OR REPLACE FUNCTION minima._arg_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'minima_arg_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
CALL minima._publish('_arg_combine', 'internal: joins two results of arg_min or arg_max');

CREATE OR REPLACE AGGREGATE minima.arg_min(key anyelement, value anycompatible) (
    SFUNC = minima._arg_min_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_min(anyelement, anycompatible) IS 'the key of the least value; of several, the smallest';

CREATE OR REPLACE AGGREGATE minima.arg_max(key anyelement, value anycompatible) (
    SFUNC = minima._arg_max_add, STYPE = internal, SSPACE = 128, FINALFUNC = minima._arg_finish, FINALFUNC_EXTRA,
    SERIALFUNC = minima._arg_serialize, DESERIALFUNC = minima._deserialize, COMBINEFUNC = minima._arg_combine,
    PARALLEL = SAFE
);
COMMENT ON AGGREGATE minima.arg_max(anyelement, anycompatible) IS 'the key of the greatest value; of several, the smallest';

