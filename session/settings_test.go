package session_test

import "testing"

func TestSettingsFollowTheTransaction(t *testing.T) {
	newUser(t).expect(`
		SET application_name = a; SELECT 1/0                                => SET; ERROR 22012
		SHOW application_name                                               => test
		BEGIN; SET application_name = b; SET LOCAL application_name = c     => BEGIN; SET; SET
		SAVEPOINT s; SET application_name = d; ROLLBACK TO s                => SAVEPOINT; SET; ROLLBACK
		SHOW application_name; COMMIT; SHOW application_name                => c; COMMIT; b
		SET LOCAL application_name = e                                      => WARNING 25P01; SET
		SELECT current_setting('application_name')                          => b
		RESET application_name; SHOW application_name                       => RESET; test
		SET gsql.engine = 'CPU'; SHOW gsql.engine; RESET ALL; SHOW gsql.engine => SET; cpu; RESET; auto
		SET jit = on; DISCARD ALL                                           => SET; ERROR 25001
		SET jit = on                                                        => SET
		DISCARD ALL                                                         => DISCARD ALL
		SHOW jit                                                            => off`)
}

func TestSettingValues(t *testing.T) {
	newUser(t).expect(`
		SET TIME ZONE 'Asia/Tokyo'; SELECT timestamptz '2024-01-01 00:00Z' => SET; 2024-01-01 09:00:00+09
		SET TIME ZONE -7; SELECT timestamptz '2024-01-01 00:00Z'           => SET; 2023-12-31 17:00:00-07
		SET TIME ZONE DEFAULT; SHOW TIME ZONE                              => SET; UTC
		SET TIME ZONE 'Nowhere/Land'                                       => ERROR 22023
		SET statement_timeout = '120 s'; SHOW statement_timeout            => SET; 2min
		SET statement_timeout = 90500; SHOW statement_timeout              => SET; 90500ms
		SET statement_timeout = -1                                         => ERROR 22023
		SET statement_timeout = '1 week'                                   => ERROR 22023
		SET gsql.engine = tpu                                              => ERROR 22023
		SET datestyle = ISO; SET extra_float_digits = 3; SET NAMES 'utf-8' => SET; SET; SET
		SET server_version = '16'                                          => ERROR 55P02
		SET no_such_thing = 1                                              => ERROR 42704
		SET client_min_messages = warning; DROP TABLE IF EXISTS t          => SET; DROP TABLE
		SELECT current_user, current_schema, current_database()            => gsql|public|gsql
		SELECT version() LIKE 'PostgreSQL 15.%'                            => t`)
}

func TestUnsupportedSettingValuesAreRejected(t *testing.T) {
	newUser(t).expect(`
		SET datestyle = German                => ERROR 0A000
		SET datestyle = ISO, DMY              => ERROR 0A000
		SET intervalstyle = iso_8601          => ERROR 0A000
		SET extra_float_digits = 0            => ERROR 0A000
		SET client_encoding = LATIN1          => ERROR 0A000
		SET standard_conforming_strings = off => ERROR 0A000
		SET bytea_output = 'escape'           => ERROR 0A000
		SET client_encoding = latin1          => ERROR 0A000`)
}

func TestStatementTimeout(t *testing.T) {
	newUser(t).expect(`
		SET LOCAL statement_timeout = 1; SELECT pg_sleep(3600)                                       => SET; ERROR 57014
		SET LOCAL statement_timeout = 1; SELECT sum(n % 7) FROM generate_series(1, 1000000000000) n  => SET; ERROR 57014
		SELECT 1                                                                                     => 1`)
}
