-- All that programs can be written against. A release may add to this list, and append optional arguments, and may change
-- nothing else. test/client/test_interface.py has the client's flags.
\pset format unaligned
\pset tuples_only on
SET search_path = minima;

SELECT format('%s %s(%s)%s', CASE prokind WHEN 'a' THEN 'aggregate' WHEN 'p' THEN 'procedure' ELSE 'function' END,
              proname, pg_get_function_arguments(oid), ' -> ' || pg_get_function_result(oid)) COLLATE "C"
FROM pg_proc WHERE pronamespace = 'minima'::regnamespace AND proname !~ '^_' ORDER BY 1;

SELECT format('%s %s(%s)', CASE relkind WHEN 'v' THEN 'view' ELSE 'type' END, relname,
              string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum)) COLLATE "C"
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = 'minima'::regnamespace AND relname !~ '^_' AND attnum > 0 AND NOT attisdropped
GROUP BY relkind, relname ORDER BY 1;

LOAD 'pg_minima';
SELECT name, vartype, context, unit, boot_val, min_val, max_val, enumvals
FROM pg_settings WHERE name LIKE 'minima.%' ORDER BY name COLLATE "C";
