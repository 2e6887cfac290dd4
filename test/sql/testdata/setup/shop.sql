-- A few rows, with a NULL, a duplicate and an unmatched key wherever one can be.
CREATE TABLE customers (id int, name text, city varchar(20), credit numeric(8,2), joined date);
INSERT INTO customers VALUES
  (1, 'Ada', 'Oslo', 100.00, '2020-01-31'), (2, 'Bo', 'Lima', 250.50, '2021-02-28'),
  (3, 'Chloé', 'Oslo', NULL, '2020-02-29'), (4, 'Dev', NULL, 0.00, NULL),
  (5, 'Émile', 'Pune', -20.25, '2023-12-31'), (6, 'Fay', 'Lima', 250.50, '2021-02-28'),
  (NULL, 'Ghost', NULL, 10.00, '2019-07-04');
CREATE TABLE orders (id int, customer int, item text, quantity smallint, price numeric(8,2), placed date);
INSERT INTO orders VALUES
  (10, 1, 'bolt', 4, 0.25, '2024-01-05'), (11, 1, 'nut', 10, 0.10, '2024-01-05'),
  (12, 1, 'saw', 1, 120.00, '2024-02-29'), (13, 2, 'bolt', 4, 0.25, '2024-03-01'),
  (14, 2, 'lamp', NULL, 35.99, '2024-03-15'), (15, 3, 'saw', 2, 118.50, NULL),
  (16, 5, NULL, 0, NULL, '2024-12-31'), (17, 9, 'nut', 7, 0.12, '2024-06-30'),
  (18, NULL, 'lamp', 3, 33.00, '2024-07-01'), (19, NULL, 'glue', 1, 4.75, '2023-11-11');
CREATE TABLE items (name text, kind char(6), weight float8);
INSERT INTO items VALUES
  ('bolt', 'metal', 0.5), ('nut', 'metal', 0.25), ('saw', 'tool', 8), ('lamp', 'home', NULL),
  ('rope', 'tool', 3), (NULL, NULL, 1);
CREATE TABLE nothing (id int, name text, amount numeric(8,2));
