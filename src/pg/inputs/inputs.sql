--- numbers as a bytea of little-endian integers or floats
FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32') RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 10;

--- the numbers in a bytea of little-endian integers or floats
FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32') RETURNS float8[] IMMUTABLE STRICT PARALLEL SAFE COST 10;

DEFINE @bytes_source AS
    items int[]
    hash bigint
    bits varbit;

--- the bytes of a fingerprint or a hash, as a corpus query reads them
FUNCTION minima.to_bytes(@bytes_source) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 2;

--- the 4-byte items of the fingerprint that fpcalc printed for one file
FUNCTION minima.chromaprint(output text) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE COST 1000;

-- Left to itself, PostgreSQL would widen an integer beside a bigint, and repeat its sign 32 times. The forms that prevent
-- this take the bigint as float8, which holds all 32-bit values. Being the preferred type of number, that also takes an
-- untyped parameter, which a form with bigint would make ambiguous.
DEFINE @hash_a | @hash_b AS
    bytea  | bytea
    text   | text
    varbit | varbit
    bigint | bigint
    int    | int
    int    | float8
    float8 | int;

--- the number of bits in which two vectors of one length differ
FUNCTION minima.hamming_distance(a @hash_a, b @hash_b) RETURNS float8
    IMMUTABLE STRICT PARALLEL SAFE COST 5 SUPPORT minima._within_support;
