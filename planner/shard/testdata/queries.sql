-- One query a line, over the tables in cluster_test.go. The shards must answer as a single server does.
-- A comment says that the rows are "ordered", that the query "fails", or why it is "refused".

SELECT * FROM orders WHERE amount > 20
SELECT id, id, 1 FROM orders
SELECT * FROM shops ORDER BY id -- ordered
SELECT 1 + 1
SELECT count(DISTINCT t) FROM (SELECT now() AS t FROM orders) o

-- Aggregates
SELECT count(*), count(amount), sum(amount), avg(amount), min(day), max(code), avg(shop), sum(weight) FROM orders
SELECT count(*), sum(value), avg(value), max(value), count(DISTINCT value) FROM nothing
SELECT value, count(*) FROM nothing GROUP BY 1
SELECT shop, code, count(*), avg(amount) * 1.5, sum(amount / 3) FROM orders GROUP BY 1, 2 HAVING count(*) > 3
SELECT id, count(*), sum(amount) FROM orders GROUP BY id HAVING count(*) > 1
SELECT count(DISTINCT shop), count(DISTINCT id), sum(DISTINCT shop), avg(amount) FROM orders
SELECT code, count(DISTINCT shop), count(*) FILTER (WHERE id > 9) FROM orders GROUP BY code
SELECT bool_and(shop > 0), bool_or(shop > 2), bit_and(serial), bit_or(serial), bit_xor(serial) FROM orders
SELECT code, round(stddev(weight)::numeric, 9), round(corr(weight, id)::numeric, 9), var_pop(shop) FROM orders GROUP BY code
SELECT shop, string_agg(code, ',' ORDER BY serial DESC), array_agg(id ORDER BY serial)::text FROM orders GROUP BY shop
SELECT order_id, string_agg(name, ',' ORDER BY serial) FROM items GROUP BY order_id
SELECT shop, code, grouping(shop, code), sum(amount) FROM orders GROUP BY ROLLUP (shop, code)
SELECT id, count(*) FROM orders GROUP BY ROLLUP (id)
SELECT DISTINCT shop, code FROM orders
SELECT amount / 7, count(*) FROM orders GROUP BY 1
SELECT flags::text, sum(delay), avg(delay), count(DISTINCT ref) FROM notes GROUP BY flags
SELECT code = 'a', length(code), code::text || '|' FROM (SELECT DISTINCT code FROM orders) c
SELECT ref::text FROM notes ORDER BY ref LIMIT 5 -- ordered
SELECT mode() WITHIN GROUP (ORDER BY shop) FROM orders -- refused: mode

-- Order and limits
SELECT serial FROM orders ORDER BY amount DESC NULLS LAST, serial -- ordered
SELECT serial, amount * 2 FROM orders ORDER BY shop, serial DESC LIMIT 7 OFFSET 3 -- ordered
SELECT serial FROM orders ORDER BY serial OFFSET 45 -- ordered
SELECT serial FROM orders ORDER BY serial LIMIT 9223372036854775807 OFFSET 45 -- ordered
SELECT serial FROM orders LIMIT 0
SELECT count(*) FROM (SELECT * FROM orders LIMIT 11) o
SELECT 1 / (serial - 2) FROM (SELECT * FROM orders ORDER BY serial) o LIMIT 1
SELECT 1 / (serial - 2) FROM orders -- fails
SELECT serial, generate_series(1, 3) FROM (SELECT * FROM orders ORDER BY serial) o -- ordered
SELECT serial, (SELECT name FROM shops s WHERE s.id = shop) FROM orders ORDER BY serial DESC -- ordered
SELECT DISTINCT ON (id) id, serial FROM orders ORDER BY id, serial DESC -- ordered
WITH o AS (SELECT * FROM orders ORDER BY serial DESC LIMIT 9) SELECT serial, (SELECT max(id) FROM o) FROM o -- ordered
SELECT DISTINCT ON (shop) shop, serial FROM orders ORDER BY shop, serial -- refused: DISTINCT ON

-- Joins
SELECT o.serial, i.serial, s.name FROM orders o JOIN items i ON o.id = i.order_id JOIN shops s ON s.id = o.shop
SELECT count(*) FROM items i, notes n, orders o WHERE i.order_id = o.id AND n.order_id = o.id
SELECT count(*) FROM items i, shops s, orders o WHERE i.order_id = s.id * 5 AND o.id = i.order_id
SELECT count(*) FROM notes n, shops s, orders o WHERE n.order_id = s.id AND o.id = s.id
SELECT i.order_id, count(*) FROM orders o LEFT JOIN items i ON o.id = i.order_id GROUP BY 1
SELECT o.id, i.order_id, count(*) FROM orders o FULL JOIN items i ON o.id = i.order_id GROUP BY 1, 2
SELECT order_id, count(*) FROM items FULL JOIN notes USING (order_id) JOIN orders ON id = order_id GROUP BY 1
SELECT s.name, sum(amount) FROM orders o LEFT JOIN shops s ON s.id = o.shop GROUP BY 1
SELECT count(*) FROM orders o JOIN items i ON o.id IS NOT DISTINCT FROM i.order_id
SELECT count(*) FROM tags a JOIN tags b ON a.tag = b.tag::text
SELECT o.serial, v.label FROM orders o JOIN (VALUES (1, 'one'), (2, 'two')) v(shop, label) USING (shop)
SELECT o.serial FROM orders o JOIN (SELECT * FROM shops ORDER BY id LIMIT 2) s ON s.id = o.shop
SELECT o.serial, n FROM orders o JOIN (SELECT quantity, count(*) AS n FROM items GROUP BY 1) q ON q.quantity = o.shop
SELECT count(*) FROM orders o JOIN items i ON o.shop = i.quantity -- refused: a join needs rows from other shards
SELECT count(*) FROM orders o JOIN items i ON o.id = i.order_id + 1 -- refused: a join
SELECT count(*) FROM orders o JOIN items i ON o.id = i.order_id OR o.id = 1 -- refused: a join
SELECT count(*) FROM tags a JOIN tags b ON a.tag::varchar(4) = b.tag::varchar(4) -- refused: a join
SELECT count(*) FROM orders o LEFT JOIN items i ON o.id = i.order_id JOIN notes n ON n.order_id IS NOT DISTINCT FROM i.order_id -- refused: a join
SELECT s.id, count(o.id) FROM shops s LEFT JOIN orders o ON s.id = o.shop GROUP BY 1 -- refused: an outer join
SELECT count(*) FROM orders o FULL JOIN shops s ON s.id = o.id -- refused: a full join

-- Subqueries
SELECT serial FROM orders o WHERE EXISTS (SELECT FROM items WHERE order_id = o.id AND quantity <> o.shop)
SELECT serial FROM orders o WHERE NOT EXISTS (SELECT FROM items WHERE order_id = o.id)
SELECT serial, id IN (SELECT order_id FROM items) FROM orders
SELECT serial FROM orders WHERE id NOT IN (SELECT order_id FROM items)
SELECT serial FROM orders WHERE id NOT IN (SELECT order_id FROM items WHERE order_id > 0)
SELECT serial FROM orders WHERE id NOT IN (SELECT id FROM nothing)
SELECT serial FROM orders WHERE shop IN (SELECT quantity FROM items WHERE serial < 3)
SELECT tag FROM tags WHERE tag IN (SELECT name FROM items)
SELECT id FROM shops s WHERE NOT EXISTS (SELECT FROM orders WHERE shop = s.id)
SELECT serial, (SELECT count(*) FROM items WHERE order_id = o.id) FROM orders o
SELECT serial FROM items i WHERE quantity > (SELECT avg(quantity) FROM items WHERE name = i.name)
SELECT serial FROM orders WHERE amount > (SELECT avg(amount) FROM orders)
SELECT serial, (SELECT amount FROM orders WHERE serial = 3) FROM items
SELECT (SELECT serial FROM orders WHERE serial IN (3, 4)) -- fails
SELECT o.serial, i.serial FROM orders o, LATERAL (SELECT * FROM items WHERE order_id = o.id ORDER BY serial LIMIT 1) i
WITH totals AS (SELECT shop, sum(amount) AS t FROM orders GROUP BY 1) SELECT shop FROM totals WHERE t = (SELECT max(t) FROM totals)
WITH r AS (SELECT random() AS r FROM generate_series(1, 1)) SELECT count(DISTINCT r) FROM orders, r
WITH r AS (SELECT random() AS r FROM orders) SELECT count(*) FROM r WHERE r = (SELECT max(r) FROM r) -- refused: twice
SELECT (SELECT serial FROM items WHERE serial = o.serial) FROM orders o -- refused: a scalar subquery

-- Sets, windows and recursion
SELECT id FROM orders UNION SELECT order_id FROM items
SELECT shop FROM orders INTERSECT ALL SELECT order_id % 4 FROM items
SELECT id FROM orders UNION ALL SELECT id FROM shops
SELECT serial, row_number() OVER (PARTITION BY order_id ORDER BY serial), lag(name) OVER (PARTITION BY order_id ORDER BY serial) FROM items
SELECT serial, sum(amount) OVER (PARTITION BY shop) FROM orders
SELECT shop, rank() OVER (ORDER BY sum(amount)) FROM orders GROUP BY shop
SELECT row_number() OVER (ORDER BY serial) FROM orders -- refused: a window
WITH RECURSIVE r(n) AS (SELECT max(shop) FROM orders UNION ALL SELECT n - 1 FROM r WHERE n > 0) SELECT n, serial FROM r JOIN orders ON id = n
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT id + 1 FROM r JOIN orders ON id = n) SELECT * FROM r -- refused: recursive
