-- This runs in PostgreSQL, which reads the table remote.sales of the server under test.
CREATE EXTENSION postgres_fdw;
CREATE SERVER tested FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :'host', port :'port', dbname :'database', fetch_size '70');
CREATE USER MAPPING FOR gsql SERVER tested OPTIONS (user 'gsql', password 'secret');
IMPORT FOREIGN SCHEMA remote FROM SERVER tested INTO public OPTIONS (import_default 'true');
\d sales
SELECT region, count(*), sum(amount) FROM sales WHERE id = ANY ('{1,2,3,5}') GROUP BY 1 ORDER BY 1 NULLS LAST;
SELECT count(*), max(day) FROM sales WHERE random() < 2;
INSERT INTO sales (id, region) VALUES (0, 'south');
UPDATE sales SET amount = amount + 1 WHERE id < 2;
DELETE FROM sales WHERE id > 1;
SELECT * FROM sales ORDER BY id;
