-- Every value is a hash of its row's number, so the tables are the same on any number of threads.
CREATE TEMP MACRO uniform(i, salt) AS (hash(i * 64 + salt) >> 11)::double / 9007199254740992::double;
-- A number below n. The greater the power, the more often it is a small one.
CREATE TEMP MACRO skewed(i, salt, n, power) AS floor(n * pow(uniform(i, salt), power))::bigint;
CREATE TEMP MACRO one_of(i, salt, power, list) AS list[1 + skewed(i, salt, len(list), power)];
CREATE TEMP MACRO sparse_key(n, salt) AS (hash(n * 64 + salt) >> 1)::bigint - 4611686018427387904;
CREATE TEMP MACRO word(n, salt) AS one_of(n, salt, 1.5, [
  'red', 'winter', 'running', 'wireless', 'kitchen', 'organic', 'vintage', 'compact', 'leather', 'garden',
  'travel', 'outdoor', 'ceramic', 'portable', 'linen', 'café', 'bamboo', 'electric', 'folding', 'smörgås',
  'shoes', 'lamp', 'jacket', 'kettle', 'camera', 'blanket', 'bicycle', 'notebook', 'speaker', 'backpack']);
CREATE TEMP MACRO section_of(page) AS one_of(page, 30, 2, [
  'products', 'blog', 'search', 'help', 'account', 'offers', 'reviews', 'checkout', 'stores', 'careers']);
CREATE TEMP MACRO url_of(page) AS concat('https://', one_of(page, 31, 3, ['www', 'shop', 'm', 'outlet']), '.example.com/',
  section_of(page), '/', word(page, 32), '-', word(page, 33), '-', word(page, 34), '/', page,
  CASE WHEN uniform(page, 35) < 0.2 THEN concat('?utm_source=', word(page, 36), '&utm_id=', hex(hash(page))) END);
CREATE TEMP MACRO agent_of(n) AS concat('Mozilla/5.0 (', one_of(n, 40, 2, [
  'Windows NT 10.0; Win64; x64', 'Linux; Android 14; Mobile', 'iPhone; CPU iPhone OS 17_4', 'Macintosh; Intel Mac OS X 14_4',
  'X11; Linux x86_64', 'compatible; crawler-bot']), ') AppleWebKit/537.36 (KHTML, like Gecko) ',
  one_of(n, 41, 2, ['Chrome', 'Safari', 'Firefox', 'Edge']), '/', 90 + n % 40, '.0.', n);
CREATE TEMP MACRO campaign_of(n) AS concat(word(n, 42), '-', word(n, 43), '-', n);

-- DuckDB scans a table on all cores, but a range on one.
CREATE TEMP TABLE numbers AS SELECT i FROM range(:rows) AS counted(i);

CREATE TABLE events AS
SELECT
  i AS event_id,
  -- Ninety days, nearly in order: an event arrives up to ten minutes late.
  timestamp '2025-01-01' + to_microseconds((7776e9 * i / :rows + 6e8 * uniform(i, 1))::bigint) AS happened_at,
  CASE WHEN uniform(visit, 2) < 0.9 THEN sparse_key(skewed(visit, 3, :rows / 10, 3), 0) END AS user_id,
  sparse_key(visit, 4) AS session_id,
  one_of(i, 5, 4, ['view', 'click', 'scroll', 'search', 'add_to_cart', 'error', 'purchase', 'sign_up']) AS kind,
  CASE WHEN uniform(visit, 6) < 0.97 THEN concat(chr(65 + (place % 26)::int), chr(65 + (place * 7 / 26 % 26)::int)) END AS country,
  one_of(visit, 7, 2, ['phone', 'desktop', 'tablet', 'tv']) AS device,
  url_of(skewed(i, 8, :rows / 20, 4)) AS url,
  CASE WHEN uniform(i, 9) < 0.3 THEN concat('https://', word(site, 10), site, '.example.org/', word(i, 11)) END AS referrer,
  CASE WHEN kind = 'search' THEN concat(word(i, 12), ' ', word(i, 13), ' ', skewed(i, 14, 2000, 5)) END AS phrase,
  agent_of(skewed(visit, 15, 5000, 4)) AS user_agent,
  CASE WHEN uniform(visit, 16) < 0.25 THEN campaign_of(skewed(visit, 17, 2000, 3)) END AS campaign,
  one_of(i, 18, 12, [200, 304, 302, 404, 403, 500, 503]) AS status,
  CASE WHEN uniform(i, 19) < 0.95 THEN (5 + skewed(i, 20, 30000, 9) + skewed(i, 21, 200, 1))::int END AS latency_ms,
  skewed(i, 22, 5000000, 6) AS bytes_sent,
  CASE WHEN kind = 'purchase' THEN ((199 + skewed(i, 23, 200000, 5)) * 0.01)::numeric(10, 2) END AS revenue
FROM (
  -- About eight events make a visit, and those of 4,096 visits are interleaved.
  SELECT i, i / 32768 * 4096 + skewed(i, 24, 4096, 1.5) AS visit, skewed(visit, 25, 200, 4) AS place, skewed(i, 26, 50000, 5) AS site
  FROM numbers
);

CREATE TABLE users AS
SELECT
  sparse_key(i, 0) AS user_id,
  concat(word(i, 50), '.', i, '@', word(i, 51), '.example.net') AS email,
  one_of(i, 52, 3, ['free', 'plus', 'team', 'enterprise']) AS tier,
  date '2020-01-01' + skewed(i, 53, 1826, 0.5)::int AS signed_up
FROM numbers WHERE i < :rows / 10;

CREATE TABLE pages AS
SELECT url_of(i) AS url, section_of(i) AS section, skewed(i, 54, 1000, 2)::int AS author_id
FROM numbers WHERE i < :rows / 20;

CREATE TABLE campaigns AS
SELECT campaign_of(i) AS campaign, one_of(i, 55, 1, ['mail', 'social', 'video', 'display', 'partner']) AS channel
FROM range(2000) AS counted(i)
