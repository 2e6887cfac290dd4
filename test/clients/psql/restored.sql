INSERT INTO shop.stock DEFAULT VALUES;
TABLE shop.stock;
TABLE a;
\d+ shop.stock
\dp shop.stock
SELECT has_schema_privilege('pg_monitor', 'public', 'USAGE');
