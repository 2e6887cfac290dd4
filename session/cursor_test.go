package session_test

import (
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestScrollCursor(t *testing.T) {
	connect(t, newDatabase(t, session.Config{BatchRows: 2})).expect(`
		BEGIN; DECLARE c SCROLL CURSOR FOR SELECT generate_series(1, 5) => BEGIN; DECLARE CURSOR
		FETCH 0 c; FETCH 3 c; FETCH 0 c                                 => 1; 2; 3; 3
		FETCH BACKWARD 5 c; FETCH c                                     => 2; 1; 1
		MOVE ALL c; FETCH c; FETCH PRIOR c                              => MOVE 4; 5
		FETCH ABSOLUTE 2 c; FETCH RELATIVE 2 c; FETCH RELATIVE -3 c     => 2; 4; 1
		FETCH LAST c; FETCH ABSOLUTE -2 c; FETCH FIRST c                => 5; 4; 1
		MOVE ABSOLUTE 9 c; MOVE BACKWARD ALL c; MOVE ABSOLUTE 3 c       => MOVE 0; MOVE 5; MOVE 1
		CLOSE c; FETCH c                                                => CLOSE CURSOR; ERROR 34000`)
}

func TestCursorLifetime(t *testing.T) {
	connect(t, newDatabase(t, session.Config{BatchRows: 2})).expect(`
		CREATE TABLE t AS SELECT 'r' || generate_series(1, 5) AS s        => SELECT 5
		DECLARE c CURSOR FOR TABLE t                                      => ERROR 25P01
		BEGIN; DECLARE c CURSOR FOR TABLE t                               => BEGIN; DECLARE CURSOR
		DECLARE h CURSOR WITH HOLD FOR TABLE t; DELETE FROM t             => DECLARE CURSOR; DELETE 5
		FETCH c; FETCH h; COMMIT; FETCH 2 h                               => r1; r1; COMMIT; r2; r3
		FETCH c                                                           => ERROR 34000
		DECLARE h CURSOR WITH HOLD FOR SELECT 1                           => ERROR 42P03
		BEGIN; DECLARE g CURSOR WITH HOLD FOR SELECT 1; FETCH h; ROLLBACK => BEGIN; DECLARE CURSOR; r4; ROLLBACK
		FETCH g                                                           => ERROR 34000
		FETCH ALL h; CLOSE ALL                                            => r5; CLOSE CURSOR ALL
		BEGIN; DECLARE c CURSOR FOR SELECT 1; FETCH c; FETCH PRIOR c      => BEGIN; DECLARE CURSOR; 1; ERROR 55000
		ROLLBACK; BEGIN; INSERT INTO t VALUES ('x')                       => ROLLBACK; BEGIN; INSERT 0 1
		DECLARE h CURSOR WITH HOLD FOR SELECT s::int FROM t; COMMIT       => DECLARE CURSOR; ERROR 22P02
		SELECT count(*) FROM t; FETCH h                                   => 0; ERROR 34000`)
}

func TestAnInterruptedCursorSkipsNoRow(t *testing.T) {
	newUser(t).expect(`
		BEGIN; DECLARE c CURSOR WITH HOLD FOR SELECT pg_sleep(60); SAVEPOINT s   => BEGIN; DECLARE CURSOR; SAVEPOINT
		SET statement_timeout = 1000; FETCH c                                    => SET; ERROR 57014
		ROLLBACK TO s; FETCH c                                                   => ROLLBACK; ERROR 55000
		ROLLBACK TO s; COMMIT; FETCH c                                           => ROLLBACK; COMMIT; ERROR 34000`)
}

func TestPrepareAndExecute(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t (x int, y numeric(5,2))                 => CREATE TABLE
		PREPARE put AS INSERT INTO t VALUES ($1, $2)           => PREPARE
		EXECUTE put('1', 2); EXECUTE put(2.5, NULL); TABLE t   => INSERT 0 1; INSERT 0 1; 1|2.00; 3|NULL
		PREPARE q(bigint, numeric) AS SELECT $1 + x, $2 FROM t => PREPARE
		EXECUTE q(2147483647 + 0, 1.50)                        => 2147483648|1.50; 2147483650|1.50
		EXECUTE q(1)                                           => ERROR 42601
		EXECUTE q(true, 1)                                     => ERROR 42804
		EXECUTE q('x', 1)                                      => ERROR 22P02
		PREPARE q AS SELECT 1                                  => ERROR 42P05
		DEALLOCATE q; EXECUTE q(1, 1)                          => DEALLOCATE; ERROR 26000`)
}

func TestSetConfig(t *testing.T) {
	newUser(t).expect(`
		SELECT current_setting('app.tenant', true); SHOW app.tenant                   => NULL; ERROR 42704
		SELECT set_config('app.Tenant', 'a', false), current_setting('app.tenant')    => a|a
		BEGIN; SELECT set_config('app.tenant', 'b', true); SHOW app.tenant; COMMIT    => BEGIN; b; b; COMMIT
		SELECT set_config('app.tenant', 'c', false); SELECT 1/0                       => c; ERROR 22012
		SHOW app.tenant                                                               => a
		SELECT current_setting('jit'), set_config('jit', 'true', false); SHOW jit     => off|on; on
		SELECT set_config('jit', 'perhaps', false)                                    => ERROR 22023
		SET gsql.nothing = 1                                                          => ERROR 42704
		SET TIME ZONE INTERVAL '-03:10' HOUR TO MINUTE; SHOW timezone                 => SET; <-03:10>+03:10
		SELECT pg_advisory_unlock_all(); CLOSE ALL; UNLISTEN *; RESET ALL; SHOW jit   => ; CLOSE CURSOR ALL; UNLISTEN; RESET; off`)
}
