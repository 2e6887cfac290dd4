CREATE TABLE readings (id int PRIMARY KEY, site text, day date, level int, cost numeric(8,2), ratio float8, big bigint);
INSERT INTO readings VALUES
  (1, 'north', '2024-01-01', 10, 1.50, 0.5, 9223372036854775807),
  (2, 'north', '2024-01-02', 20, 2.25, 1.5, 9223372036854775806),
  (3, 'north', '2024-01-02', 20, NULL, 'NaN', 5),
  (4, 'north', '2024-01-05', NULL, 4.00, 'Infinity', NULL),
  (5, 'north', '2024-02-01', 35, -1.75, -2, -9223372036854775808),
  (6, 'south', '2024-01-01', 7, 10.00, NULL, 0),
  (7, 'south', NULL, 7, 10.00, 3, 1),
  (8, 'south', '2024-01-03', 8, 0.01, '-Infinity', 2),
  (9, 'south', NULL, NULL, NULL, 3.25, NULL),
  (10, NULL, '2024-03-01', -4, 99.99, 8, 7),
  (11, NULL, '2024-03-02', 2147483647, 5.00, 8, 7),
  (12, 'west', '2024-01-31', NULL, NULL, NULL, NULL);
CREATE TABLE no_readings (id int, site text, level int, ratio float8);
