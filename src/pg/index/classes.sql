-- The distances of whole vectors as operators, under pgvector's names, and the classes for columns other than bytea.
-- pg/formula.hpp has the strategies.

DEFINE @sign | @distance | @strategy AS
    <=> | cosine_distance        | 3
    <-> | l2_distance            | 4
    <+> | l1_distance            | 5
    <#> | negative_inner_product | 6;

DEFINE @components | @float_family AS
    bytea    | float_ops
    real[]   | array_ops
    float8[] | array_ops;

DEFINE @bits_a | @bits_b | @bits_family AS
    bytea  | bytea  | byte_ops
    int    | int    | hash_ops
    int    | float8 | hash_ops
    bigint | bigint | hash_ops
    varbit | varbit | hash_ops;

DEFINE @class | @class_type | @class_family AS
    real_ops   | real[]   | array_ops
    float8_ops | float8[] | array_ops
    int4_ops   | int      | hash_ops
    int8_ops   | bigint   | hash_ops
    bit_ops    | bit      | hash_ops;

-- once: 0.3.0
CREATE OPERATOR FAMILY minima.array_ops USING minima;
CREATE OPERATOR FAMILY minima.hash_ops USING minima;
CREATE OPERATOR CLASS minima.@class DEFAULT FOR TYPE @class_type USING minima FAMILY minima.@class_family AS STORAGE @class_type;
CREATE OPERATOR minima.@sign (LEFTARG = @components, RIGHTARG = @components, FUNCTION = minima.@distance);
ALTER OPERATOR FAMILY minima.@float_family USING minima
    ADD OPERATOR @strategy minima.@sign (@components, @components) FOR ORDER BY pg_catalog.float_ops;
CREATE OPERATOR minima.<~> (LEFTARG = @bits_a, RIGHTARG = @bits_b, FUNCTION = minima.hamming_distance);
ALTER OPERATOR FAMILY minima.@bits_family USING minima
    ADD OPERATOR 7 minima.<~> (@bits_a, @bits_b) FOR ORDER BY pg_catalog.float_ops;

COMMENT ON OPERATOR minima.@sign (@components, @components) IS '@distance';
COMMENT ON OPERATOR minima.<~> (@bits_a, @bits_b) IS 'hamming_distance';
COMMENT ON OPERATOR CLASS minima.@class USING minima IS 'serves the distances of a column of @class_type';
