SELECT proname AS name, min(pg_get_function_arguments(oid)) AS arguments, count(*) AS forms
FROM pg_catalog.pg_proc
WHERE proname ~ '^[a-z]'
GROUP BY proname
ORDER BY proname;
