-- A small shop. Every value follows from its row's number, so the data is the same at each start.

-- There is no reason to wait for kernels before the server is even up.
SET gsql.engine = cpu;

CREATE TABLE customers (id int NOT NULL, name text NOT NULL, country text NOT NULL, joined date NOT NULL);
INSERT INTO customers
SELECT n, 'Customer ' || n,
       CASE n * n % 11 WHEN 0 THEN 'Kenya' WHEN 1 THEN 'Brazil' WHEN 3 THEN 'France'
                       WHEN 4 THEN 'India' WHEN 5 THEN 'Japan' ELSE 'Canada' END,
       DATE '2020-01-01' + n * 37 % 1461
FROM generate_series(1, 1000) AS n;

CREATE TABLE products (id int NOT NULL, name text NOT NULL, category text NOT NULL, price numeric(8,2) NOT NULL);
INSERT INTO products
SELECT n, 'Product ' || n,
       CASE n % 4 WHEN 0 THEN 'books' WHEN 1 THEN 'garden' WHEN 2 THEN 'kitchen' ELSE 'toys' END,
       n * 53 % 120 + 0.99
FROM generate_series(1, 200) AS n;

CREATE TABLE orders (
    id bigint NOT NULL, customer_id int NOT NULL, product_id int NOT NULL,
    quantity int NOT NULL, ordered date NOT NULL, shipped date
);
INSERT INTO orders
SELECT n, 1 + mixed % 1000, 1 + mixed / 1000 % 200, 1 + mixed % 7, day,
       CASE WHEN mixed % 23 > 0 THEN day + mixed % 9 END
FROM (SELECT n, (n * n % 1000003 * 48271 % 2147483647)::int AS mixed, DATE '2024-01-01' + (n / 274)::int AS day
      FROM generate_series(1::bigint, 200000) AS n) AS numbers;
