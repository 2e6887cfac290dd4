CREATE SCHEMA shop;
CREATE TABLE people (id int PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, height numeric(5,2) DEFAULT 1.70, tags text[]);
CREATE TABLE shop."Order Lines" ("order" bigint, line smallint, at timestamptz, PRIMARY KEY ("order", line));
CREATE TABLE visits (id serial, place text CHECK (id > 0));
CREATE INDEX ON visits (place);
CREATE VIEW tall AS SELECT name, height FROM people WHERE height > 1.8;
COMMENT ON SCHEMA shop IS 'What is sold';
COMMENT ON TABLE people IS 'Who is who';
COMMENT ON COLUMN people.height IS 'In metres';
GRANT SELECT ON people TO PUBLIC;
\d
\dt
\dt shop.*
\dv
\di
\dn
\dn+ shop
\du
\dp people
\d people
\d+ people
\d visits
\d tall
\d people_pkey
\d shop."Order Lines"
\d nothing
\df md5
\ds
\dm
\dx nothing
\dy
\det
\drds
\copy people (id, name) FROM stdin CSV
1,"Lovelace, Ada"
2,Björn
\.
\copy (SELECT * FROM people ORDER BY id) TO stdout WITH (FORMAT csv, HEADER)
SELECT 'é', nothing FROM people;
SELECT id, height, now() AS at FROM people \gdesc
\set FETCH_COUNT 1
SELECT id FROM people ORDER BY id;
\dd
