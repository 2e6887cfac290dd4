-- Keys of every shape that picks another join or grouping strategy. Floats are multiples of 1/4,
-- so their sums do not depend on order.
CREATE TABLE facts AS
SELECT i AS id,
       i % 5 AS few,
       CASE WHEN i % 11 <> 0 THEN i * 37 % 1000 END AS mid,
       i * 7919 % 9001 - 4500 AS many,
       (i * 31 % 4001 - 2000) * 4000000000000007 AS sparse,
       ((i % 1500 - 700) * 100000000000000000000.01)::numeric(30,2) AS wide,
       CASE WHEN i % 13 <> 0 THEN 'tag' || (i % 40)::text END AS tag,
       'label ' || (i * 17 % 15013)::text AS label,
       CASE WHEN i % 7 <> 0 THEN ((i * 271 % 20000 - 5000) * 0.01)::numeric(9,2) END AS amount,
       (i * 13 % 801 - 400)::float8 / 4 AS ratio,
       date '2020-01-01' + i * 3 % 1461 AS day,
       CASE WHEN i % 17 <> 0 THEN i % 3 = 0 END AS flag
FROM generate_series(1, 20000) AS g(i);
CREATE TABLE dims AS
SELECT i AS id,
       CASE WHEN i % 50 <> 0 THEN i % 700 END AS repeated,
       i * 3 - 4000 AS gappy,
       (i - 1000) * 4000000000000007 AS sparse,
       ((i - 500) * 100000000000000000000.01)::numeric(30,2) AS wide,
       'label ' || (i * 6)::text AS label,
       'group' || (i % 9)::text AS grp,
       i % 5 AS few,
       (i % 100)::smallint AS weight
FROM generate_series(0, 2999) AS g(i);
ANALYZE;
