-- An index tells a role nothing about hidden rows, and changes nothing about what it may execute.
\i sql/include/try.sql
SET search_path = public, minima;
CREATE ROLE regress_minima_tenant;
CREATE ROLE regress_minima_group;

CREATE TABLE songs (id int, tenant int, print bytea, embedding bytea) PARTITION BY RANGE (id);
CREATE TABLE all_songs PARTITION OF songs DEFAULT;
INSERT INTO songs SELECT i, i % 2, sha512(int4send(i)), pack(ARRAY[i]) FROM generate_series(1, 500) AS i;
CREATE INDEX prints ON all_songs USING minima (print);
CREATE INDEX embeddings ON all_songs USING minima (embedding float_ops);
CREATE VIEW barred WITH (security_barrier) AS SELECT * FROM songs WHERE tenant = 0;
GRANT SELECT ON songs, all_songs, barred TO regress_minima_tenant;
SET enable_seqscan = off;
SET jit = off;

-- The ids that each kind of lookup of song 7 finds, or its SQLSTATE, and the number of rows that indexes returned.
CREATE FUNCTION look_up(source text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    returned CONSTANT text := $q$SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index WHERE indrelid = 'all_songs'::regclass$q$;
    lookup text;
    before int;
    after int;
    found text;
    result text;
BEGIN
    FOREACH lookup IN ARRAY ARRAY['WHERE slices_within(print, sha512(int4send(7)), 64, 4, 0)',
                                  'WHERE shares_audio(print, sha512(int4send(7)), 4)',
                                  $q$ORDER BY l2_distance(embedding, pack('{7.1}')) LIMIT 1$q$] LOOP
        EXECUTE returned INTO before;
        BEGIN
            EXECUTE format('SELECT ARRAY(SELECT id FROM %s %s)', source, lookup) INTO found;
        EXCEPTION WHEN insufficient_privilege THEN
            found := SQLSTATE;
        END;
        EXECUTE returned INTO after;
        result := concat_ws(', ', result, format('%s by %s', found, after - before));
    END LOOP;
    RETURN result;
END $$;

ALTER TABLE songs ENABLE ROW LEVEL SECURITY;
ALTER TABLE all_songs ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON songs USING (tenant = 0);
CREATE POLICY own ON all_songs USING (tenant = 0);
SELECT look_up('songs');
SET ROLE regress_minima_tenant;
SELECT source, look_up(source) FROM unnest('{songs, all_songs, barred}'::text[]) AS source;
SELECT id FROM songs WHERE slices_within(print, sha512(int4send(8)), 64, 4, 0);
EXPLAIN (COSTS off) SELECT id FROM all_songs WHERE slices_within(print, '\x00', 64, 4, 0);
-- An index of the tenant's rows alone may serve.
RESET ROLE;
CREATE INDEX tenant_embeddings ON all_songs USING minima (embedding float_ops) WHERE tenant = 0;
SET ROLE regress_minima_tenant;
SELECT look_up('all_songs');
RESET ROLE;
DROP INDEX tenant_embeddings;
ALTER TABLE songs DISABLE ROW LEVEL SECURITY;

-- Only the documented functions are granted.
BEGIN;
REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA minima FROM PUBLIC;
GRANT EXECUTE ON FUNCTION slices_within, shares_audio, l2_distance(bytea, bytea), pack TO regress_minima_tenant;
SET LOCAL ROLE regress_minima_tenant;
SELECT look_up('songs');
ROLLBACK;

-- A revoke holds under every plan, also one that was made before it or by another role.
BEGIN;
SET LOCAL enable_bitmapscan = off;
REVOKE EXECUTE ON FUNCTION slices_within, shares_audio, l2_distance(bytea, bytea) FROM PUBLIC;
PREPARE seventh AS SELECT id FROM songs WHERE slices_within(print, sha512(int4send(7)), 64, 4, 0);
EXECUTE seventh;
SET LOCAL ROLE regress_minima_tenant;
SELECT look_up('songs'), try('EXECUTE seventh');
RESET ROLE;
GRANT EXECUTE ON FUNCTION slices_within TO regress_minima_group;
GRANT regress_minima_group TO regress_minima_tenant;
SET LOCAL ROLE regress_minima_tenant;
EXECUTE seventh;
RESET ROLE;
REVOKE regress_minima_group FROM regress_minima_tenant;
SET LOCAL ROLE regress_minima_tenant;
SELECT try('EXECUTE seventh');
ROLLBACK;

DROP VIEW barred;
DROP TABLE songs;
DROP ROLE regress_minima_tenant, regress_minima_group;
DROP FUNCTION look_up, try;
