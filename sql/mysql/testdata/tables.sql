CREATE TABLE people (id int, name varchar(20), city char(6), born date, seen timestamp(6) NULL, pay decimal(8,2), score double precision, active boolean);
INSERT INTO people VALUES
  (1, 'Ada', 'Oslo', '1990-01-31', '2024-02-29 13:45:59', 1200.50, 2.5, true),
  (2, 'Björn', 'Oslo', '2000-02-29', '2023-12-31 23:59:59', 999.99, -0.125, false),
  (3, 'a.b,c,d', 'Lima', '2023-01-01', '2024-01-01 00:00:00', 0, 1234.5678, true),
  (4, '', NULL, '1969-12-31', NULL, -7.05, 0, NULL),
  (5, NULL, 'Lima', NULL, '2021-01-03 09:05:00', NULL, NULL, false);
CREATE TABLE orders (id int, person int, qty int, item varchar(10));
INSERT INTO orders VALUES (1, 1, 7, 'pen'), (2, 1, 2, 'ink'), (3, 2, 0, 'pen'), (4, 3, -7, NULL), (5, NULL, NULL, 'pad'), (6, 1, 2147483647, 'pen');
