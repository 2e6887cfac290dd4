-- Totals
SELECT count(*), count(user_id), sum(bytes_sent), avg(latency_ms), sum(revenue), min(happened_at), max(happened_at)
FROM events;

-- Distinct users
SELECT count(DISTINCT user_id) FROM events;

-- Distinct long strings
SELECT count(DISTINCT url) FROM events;

-- Daily active users
SELECT date_trunc('day', happened_at) AS bucket, count(DISTINCT user_id) AS users, count(*) AS events
FROM events GROUP BY 1 ORDER BY 1;

-- Two distinct counts for each country
SELECT country, count(DISTINCT user_id) AS users, count(DISTINCT session_id) AS visits
FROM events GROUP BY country ORDER BY users DESC LIMIT 20;

-- The most visited of millions of pages
SELECT url, count(*) AS views FROM events GROUP BY url ORDER BY views DESC LIMIT 20;

-- Top searches, of a column that is mostly NULL
SELECT phrase, count(*) AS searches, count(DISTINCT user_id) AS users
FROM events WHERE phrase IS NOT NULL GROUP BY phrase ORDER BY searches DESC LIMIT 20;

-- A substring of a long string
SELECT count(*), sum(bytes_sent) FROM events WHERE url LIKE '%utm_source=winter%';

-- Patterns over three columns
SELECT referrer, count(*) AS visits, min(url) AS first_url
FROM events WHERE url LIKE '%/checkout/%' AND referrer LIKE 'https://garden%' AND user_agent NOT LIKE '%bot%'
GROUP BY referrer ORDER BY visits DESC LIMIT 20;

-- Errors by the minute, for one day
SELECT date_trunc('minute', happened_at) AS bucket, count(*) AS requests, count(*) FILTER (WHERE status >= 500) AS errors
FROM events WHERE happened_at >= timestamp '2025-02-14' AND happened_at < timestamp '2025-02-15' GROUP BY 1 ORDER BY 1;

-- Load by weekday and hour
SELECT extract(dow FROM happened_at)::int AS weekday, extract(hour FROM happened_at)::int AS hour_of_day,
  count(*) AS requests, avg(latency_ms) AS latency, max(latency_ms) AS worst
FROM events GROUP BY 1, 2 ORDER BY 1, 2;

-- A histogram
SELECT device, latency_ms / 500 AS bucket, count(*) AS requests FROM events GROUP BY 1, 2 ORDER BY 1, 2;

-- Groups of six keys
SELECT happened_at::date AS on_day, country, device, kind, status, campaign, count(*) AS events, sum(bytes_sent) AS sent
FROM events GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY events DESC, sent DESC LIMIT 20;

-- Nearly as many groups as rows
SELECT user_id, url, count(*) AS views FROM events WHERE user_id IS NOT NULL GROUP BY user_id, url ORDER BY views DESC, user_id, url LIMIT 20;

-- A funnel over visits
SELECT searched, bought, count(*) AS visits, avg(steps) AS steps
FROM (
  SELECT count(*) AS steps, max(CASE WHEN kind = 'search' THEN 1 ELSE 0 END) AS searched,
    max(CASE WHEN kind = 'purchase' THEN 1 ELSE 0 END) AS bought
  FROM events GROUP BY session_id
) AS visits GROUP BY 1, 2 ORDER BY 1, 2;

-- The slowest requests, with their long strings
SELECT event_id, happened_at, url, user_agent, latency_ms FROM events WHERE latency_ms IS NOT NULL ORDER BY latency_ms DESC, event_id LIMIT 50;

-- A sort of all rows, of which the middle is fetched
SELECT event_id, user_id, bytes_sent FROM events ORDER BY bytes_sent, event_id LIMIT 100 OFFSET :middle;

-- A join on a sparse 64-bit key
SELECT tier, extract(year FROM signed_up)::int AS cohort, count(*) AS events, sum(revenue) AS revenue
FROM events JOIN users USING (user_id) GROUP BY 1, 2 ORDER BY 1, 2;

-- A join on a long string
SELECT section, count(*) AS views, count(DISTINCT author_id) AS authors, avg(latency_ms) AS latency
FROM events JOIN pages USING (url) GROUP BY section ORDER BY section;

-- An outer join on a short string that is often NULL
SELECT channel, device, count(*) AS events, sum(revenue) AS revenue
FROM events LEFT JOIN campaigns USING (campaign) GROUP BY 1, 2 ORDER BY 1, 2;

-- Users who never bought
SELECT tier, count(*) AS users FROM users
WHERE NOT EXISTS (SELECT 1 FROM events WHERE events.user_id = users.user_id AND kind = 'purchase') GROUP BY tier ORDER BY tier;

-- One user's latest events
SELECT happened_at, kind, url FROM events
WHERE user_id = (SELECT min(user_id) FROM users WHERE email LIKE '%.42@%') ORDER BY happened_at DESC LIMIT 20;
