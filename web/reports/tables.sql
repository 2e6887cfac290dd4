SELECT n.nspname AS schema, c.relname AS name, pg_table_is_visible(c.oid) AS visible, c.relkind = 'v' AS is_view,
       s.n_live_tup AS row_count, a.attname AS column_name, format_type(a.atttypid, a.atttypmod) AS type,
       a.attnotnull AS not_null, r.size_bytes AS resident_bytes
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_stat_user_tables s ON s.relid = c.oid
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
LEFT JOIN (SELECT schema_name, table_name, column_name, sum(size_bytes) AS size_bytes FROM gsql_resident_columns GROUP BY 1, 2, 3) r
       ON r.schema_name = n.nspname AND r.table_name = c.relname AND r.column_name = a.attname
WHERE c.relkind IN ('r', 'v') AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema'
ORDER BY n.nspname <> 'public', n.nspname, c.relname, a.attnum;
