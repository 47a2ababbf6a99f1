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

CREATE OR REPLACE FUNCTION minima.hamming_distance(a bytea, b bytea) RETURNS float8
    AS 'MODULE_PATHNAME', 'minima_hamming_distance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5;
CALL minima._publish('hamming_distance', 'the number of bits in which two vectors of one length differ');

