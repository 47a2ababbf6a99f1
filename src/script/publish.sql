-- How a function gains options without breaking its callers; docs/releasing.md has the rules. The procedures here last
-- only as long as the script, like the view minima._released, which scripts/make-sql fills from upgrades/.

-- The routines that an upgrade finds.
CREATE TABLE minima._installed AS SELECT oid FROM pg_proc WHERE pronamespace = 'minima'::regnamespace;

-- Defines `name` with the first `count` arguments of `model`, and its result and properties. `body` is SQL in which %s
-- stands for those arguments. Without one it is the model's C function. With `keyed`, an argument `key` comes first, and
-- the result's ids have its type.
CREATE PROCEDURE minima._derive(name text, model regprocedure, count int, body text, keyed boolean DEFAULT false)
    LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    f pg_proc := (SELECT pg_proc FROM pg_proc WHERE oid = model);
    arguments text;
    parameters text;
    result text := pg_get_function_result(model);
BEGIN
    SELECT string_agg(concat(quote_ident(f.proargnames[i]), ' ', f.proargtypes[i - 1]::regtype,
                             ' DEFAULT ' || pg_get_function_arg_default(model, i)), ', ' ORDER BY i),
           string_agg(concat('$', i), ', ' ORDER BY i)
    INTO arguments, parameters FROM generate_series(1, count) AS i;
    IF keyed THEN
        arguments := 'key anyelement, ' || arguments;
        SELECT format('TABLE (%s)', string_agg(format('%I %s', attname,
                   CASE WHEN attname IN ('id', 'id_a', 'id_b', 'group_id') THEN 'anyelement' ELSE atttypid::regtype END),
                   ', ' ORDER BY attnum))
        INTO result FROM pg_attribute JOIN pg_type ON attrelid = typrelid WHERE pg_type.oid = f.prorettype;
    END IF;
    EXECUTE concat_ws(' ',
        format('CREATE OR REPLACE FUNCTION minima.%I(%s) RETURNS %s', name, arguments, result),
        CASE WHEN body IS NULL THEN format('LANGUAGE c AS %L, %L', f.probin, f.prosrc)
             ELSE format('LANGUAGE sql AS %L', format(body, parameters)) END,
        CASE WHEN body IS NULL AND f.proisstrict AND NOT keyed THEN 'STRICT' END,
        CASE WHEN body IS NULL AND f.prosupport <> 0 THEN format('SUPPORT %s', f.prosupport) END,
        CASE f.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
        CASE f.proparallel WHEN 's' THEN 'PARALLEL SAFE' WHEN 'r' THEN 'PARALLEL RESTRICTED' END,
        'COST', f.procost::numeric, 'ROWS ' || nullif(f.prorows, 0)::numeric);
END $$;

-- Gives a new function the owner and the privileges of the one that it succeeds.
CREATE PROCEDURE minima._inherit(heir regprocedure, elder regprocedure) LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    EXECUTE format('ALTER ROUTINE %s OWNER TO %s', heir, (SELECT proowner::regrole FROM pg_proc WHERE oid = elder));
    FOR statement IN
        SELECT format(CASE WHEN oid = heir THEN 'REVOKE ALL ON ROUTINE %s FROM %s'
                           WHEN is_grantable THEN 'GRANT EXECUTE ON ROUTINE %s TO %s WITH GRANT OPTION'
                           ELSE 'GRANT EXECUTE ON ROUTINE %s TO %s' END,
                      heir, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) WITH ORDINALITY
        WHERE oid IN (heir, elder) AND EXISTS (SELECT FROM pg_proc WHERE oid IN (heir, elder) AND proacl IS NOT NULL)
        ORDER BY oid = elder, ordinality
    LOOP
        EXECUTE statement;
    END LOOP;
    -- PostgreSQL takes what a script grants for the extension's own doing, and so would leave it out of dumps. From 17 on
    -- it also notes the roles of such grants.
    DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, heir);
    DELETE FROM pg_shdepend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, heir, 'i')
        AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database());
END $$;

-- Follows the definitions of a function or procedure, in the place of COMMENT. Where one has gained options, the shorter
-- one that an upgrade finds is set aside. A released function with N arguments lives on as _NAME_N, for the views and
-- columns that use it, and also in a new installation, for their dumps. An overload that an upgrade brings gets the
-- privileges of its namesake, and a new function those of the one that it is `akin` to.
CREATE PROCEDURE minima._publish(name text, description text, akin text DEFAULT NULL)
    LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    f record;
    shorter regprocedure;
    retired text;
    elder regprocedure := (SELECT oid FROM pg_proc NATURAL JOIN minima._installed WHERE proname IN (name, akin)
                           ORDER BY proname <> name, oid LIMIT 1);
BEGIN
    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = name AND elder IS NOT NULL
             EXCEPT SELECT oid FROM minima._installed
    LOOP
        CALL minima._inherit(f.oid, elder);
    END LOOP;

    FOR f IN
        SELECT oid::regprocedure AS longer, count, types, probin IS NOT NULL AS is_c,
               format('minima.%s(%s)', name, types) IN (TABLE minima._released) AS is_released
        FROM pg_proc, generate_series(pronargs - pronargdefaults, pronargs - 1) AS count,
             array_to_string(proargtypes[0:count - 1]::regtype[], ',') AS types
        WHERE pronamespace = 'minima'::regnamespace AND proname = name ORDER BY pronargs DESC
    LOOP
        CONTINUE WHEN (SELECT proname FROM pg_proc WHERE oid = f.longer) <> name;
        retired := format(CASE WHEN f.is_released THEN '_%s_%s' ELSE '_obsolete_%s_%s' END, name, f.count);
        shorter := to_regprocedure(format('minima.%I(%s)', name, f.types));
        IF shorter IS NOT NULL THEN
            CALL minima._inherit(f.longer, shorter);
            EXECUTE format('ALTER ROUTINE %s RENAME TO %I', shorter, retired);
        END IF;
        CONTINUE WHEN NOT f.is_released;
        CALL minima._derive(retired, f.longer, f.count,
                            CASE WHEN NOT f.is_c THEN format('SELECT * FROM minima.%I(%%s)', name) END);
        EXECUTE format('COMMENT ON FUNCTION minima.%I(%s) IS %L', retired, f.types, 'internal: an earlier ' || name);
    END LOOP;

    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = name LOOP
        EXECUTE format('COMMENT ON ROUTINE %s IS %L', f.oid::regprocedure, description);
    END LOOP;
END $$;

-- The same for a function whose rows stream, after the C function _NAME has been defined. PostgreSQL drains a C function
-- in FROM before it returns a row, but not one in a select list. So NAME is a wrapper that the planner inlines, for which
-- it must be STABLE, not STRICT and without SET.
CREATE PROCEDURE minima._publish_stream(name text, description text) LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    source pg_proc;
BEGIN
    CALL minima._publish('_' || name, 'internal: call ' || name);
    SELECT * INTO STRICT source FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname = '_' || name;
    CALL minima._derive(name, source.oid, source.pronargs,
                        format('SELECT (r).* FROM (SELECT minima.%I(%%s) AS r) AS s', source.proname));
    CALL minima._publish(name, description);
END $$;


-- Follows the publishing of a C function or of a stream, and makes its twin NAME_by, for ids of any type.
CREATE PROCEDURE minima._publish_twin(name text) LANGUAGE plpgsql SET quote_all_identifiers = off AS $$
DECLARE
    description text := format('%s for ids of the type of key', name);
    source pg_proc;
BEGIN
    SELECT * INTO STRICT source FROM pg_proc
    WHERE pronamespace = 'minima'::regnamespace AND proname IN (name, '_' || name) AND probin IS NOT NULL;
    CALL minima._derive(source.proname || '_by', source.oid, source.pronargs, NULL, keyed => true);
    IF source.proname = name THEN
        CALL minima._publish(name || '_by', description);
    ELSE
        CALL minima._publish_stream(name || '_by', description);
    END IF;
END $$;
