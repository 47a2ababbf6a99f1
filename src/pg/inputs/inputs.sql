CREATE OR REPLACE FUNCTION minima.pack(elements float8[], element text DEFAULT 'float32') RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_pack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('pack', 'numbers as a bytea of little-endian integers or floats');

CREATE OR REPLACE FUNCTION minima.unpack(data bytea, element text DEFAULT 'float32') RETURNS float8[]
    AS 'MODULE_PATHNAME', 'minima_unpack' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10;
CALL minima._publish('unpack', 'the numbers in a bytea of little-endian integers or floats');

CREATE OR REPLACE FUNCTION minima.to_bytes(items int[]) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CREATE OR REPLACE FUNCTION minima.to_bytes(hash bigint) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CREATE OR REPLACE FUNCTION minima.to_bytes(bits varbit) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_to_bytes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 2;
CALL minima._publish('to_bytes', 'the bytes of a fingerprint or a hash, as a corpus query reads them');

CREATE OR REPLACE FUNCTION minima.chromaprint(output text) RETURNS bytea
    AS 'MODULE_PATHNAME', 'minima_chromaprint' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
CALL minima._publish('chromaprint', 'the 4-byte items of the fingerprint that fpcalc printed for one file');

-- Left to itself, PostgreSQL would widen an integer beside a bigint, and repeat its sign 32 times. The forms that prevent
-- this take the bigint as float8, which holds all 32-bit values. Being the preferred type of number, that also takes an
-- untyped parameter, which a form with bigint would make ambiguous.
DO $$
DECLARE
    a text;
    b text;
BEGIN
    FOR a, b IN VALUES ('bytea', 'bytea'), ('text', 'text'), ('varbit', 'varbit'), ('bigint', 'bigint'), ('int', 'int'),
                       ('int', 'float8'), ('float8', 'int') LOOP
        EXECUTE format($sql$
            CREATE OR REPLACE FUNCTION minima.hamming_distance(a %s, b %s) RETURNS float8
                AS 'MODULE_PATHNAME', 'minima_hamming_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5
                SUPPORT minima._within_support
        $sql$, a, b);
    END LOOP;
END $$;
CALL minima._publish('hamming_distance', 'the number of bits in which two vectors of one length differ');

