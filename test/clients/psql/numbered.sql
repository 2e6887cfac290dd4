INSERT INTO shop.stock DEFAULT VALUES;
TABLE shop.stock;
TABLE a;
SELECT column_name, column_default, identity_generation FROM information_schema.columns WHERE table_name = 'stock' AND ordinal_position < 3 ORDER BY 1;
