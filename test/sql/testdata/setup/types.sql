-- Every type: ordinary values, zero, both extremes, a duplicate and NULL.
CREATE TABLE every (id int, b bool, i2 smallint, i4 int, i8 bigint, f4 real, f8 double precision, n numeric(30,4),
  t text, v varchar(8), c char(4), d date, ts timestamp, tz timestamptz, iv interval);
INSERT INTO every VALUES
  (1, true, 1, 10, 100, 1.5, 2.25, 12.3456, 'one', 'uno', 'a', '2024-02-29', '2024-02-29 12:34:56.789', '2024-02-29 12:00:00+02', '1 day'),
  (2, false, -1, -10, -100, -1.5, -2.25, -12.3456, 'Två', 'δύο', 'bb', '1969-12-31', '1969-12-31 23:59:59.999999', '1969-12-31 23:00:00-01', '-1 month 2 days'),
  (3, false, 0, 0, 0, 0, 0, 0, '', '', '', '1970-01-01', '2000-01-01 00:00:00', '2000-01-01 00:00:00+00', '0'),
  (4, true, 32767, 2147483647, 9223372036854775807, 'Infinity', 'NaN', 99999999999999999999999999.9999, '😀 four', 'ffffffff', 'dddd', '9999-12-31', '9999-12-31 23:59:59', '2262-04-12 00:00:00+00', '100 years 3 hours'),
  (5, NULL, -32768, -2147483648, -9223372036854775808, 'NaN', '-Infinity', -99999999999999999999999999.9999, ' five ', 'e ', ' e', '0001-01-01', '0001-01-01 00:00:00', '1901-01-01 00:00:00+00', '-00:00:00.000001'),
  (6, true, 1, 10, 100, 1.5, 2.25, 12.3456, 'one', 'uno', 'a  ', '2024-02-29', '2024-02-29 12:34:56.789', '2024-02-29 10:00:00+00', '1 day'),
  (7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
