SELECT ordinal, name, in_use, driver_version AS driver, memory_total_bytes AS total_bytes, memory_used_bytes AS used_bytes,
       utilization_percent AS utilization, temperature_celsius AS temperature, power_watts AS power
FROM gsql_devices
ORDER BY ordinal;

SELECT schema_name AS schema, table_name AS name, count(column_name) AS columns, sum(size_bytes) AS bytes
FROM gsql_resident_columns
GROUP BY schema_name, table_name
ORDER BY bytes DESC;

SELECT pid, usename AS role, application_name AS application, state,
       CASE WHEN state = 'active' THEN wait_event END AS waiting_for,
       extract(epoch FROM now() - query_start) AS seconds, left(query, 2000) AS query
FROM pg_stat_activity
WHERE state IS DISTINCT FROM 'idle' AND pid <> pg_backend_pid()
ORDER BY query_start;

SELECT lease_id AS id, role, device_uuid IS NOT NULL AS on_gpu, size_bytes AS bytes, row_count, delivery,
       extract(epoch FROM now() - created_at) AS seconds, extract(epoch FROM expires_at - now()) AS seconds_left
FROM gsql_leases
ORDER BY created_at;

SELECT id, role, extract(epoch FROM started_at) AS started, duration_ms AS milliseconds, engine,
       fallback_reason AS reason, row_count, sqlstate, error, left(query, 2000) AS query
FROM gsql_queries
ORDER BY id DESC
LIMIT 25;
