package session_test

import (
	"strconv"
	"sync"
	"testing"

	"github.com/gsqld/gsqld/session"
)

// twoUsers share a table of two accounts.
func twoUsers(t *testing.T) (first, second *user) {
	db := newDatabase(t, session.Config{})
	first, second = connect(t, db), connect(t, db)
	first.expect(`
		CREATE TABLE t (id int PRIMARY KEY, n int) => CREATE TABLE
		INSERT INTO t VALUES (1, 0), (2, 0)        => INSERT 0 2`)
	return first, second
}

func TestWritersOfDifferentRowsBothCommit(t *testing.T) {
	first, second := twoUsers(t)
	first.expect(`BEGIN ISOLATION LEVEL REPEATABLE READ; UPDATE t SET n = 1 WHERE id = 1 => BEGIN; UPDATE 1`)
	second.expect(`UPDATE t SET n = 10 WHERE id = 2; SELECT sum(n) FROM t => UPDATE 1; 10`)
	first.expect(`SELECT sum(n) FROM t; COMMIT; SELECT sum(n) FROM t => 1; COMMIT; 11`)
}

func TestSecondCommitOfOneRowFails(t *testing.T) {
	for write, tag := range map[string]string{
		"UPDATE t SET n = 10 WHERE id = 1": "UPDATE 1", "DELETE FROM t WHERE id = 1": "DELETE 1",
		"TRUNCATE t": "TRUNCATE TABLE", "ALTER TABLE t ADD m int": "ALTER TABLE",
	} {
		first, second := twoUsers(t)
		first.expect(`BEGIN; UPDATE t SET n = -1 => BEGIN; UPDATE 2`)
		second.expect(write + " => " + tag)
		first.expect(`
			COMMIT                             => ERROR 40001
			SELECT count(*) FROM t WHERE n < 0 => 0`)
	}
}

func TestSecondCommitOfOneKeyFails(t *testing.T) {
	first, second := twoUsers(t)
	first.expect(`BEGIN; INSERT INTO t VALUES (3, 1) => BEGIN; INSERT 0 1`)
	second.expect(`INSERT INTO t VALUES (3, 2) => INSERT 0 1`)
	first.expect(`
		COMMIT                       => ERROR 23505
		SELECT n FROM t WHERE id = 3 => 2`)
}

// The sleep leaves time for the others to commit first.
const slowIncrement = "UPDATE t SET n = n + 1 WHERE id = 1 AND pg_sleep(0.001) IS NOT NULL RETURNING n"

func TestAutocommitRetriesWithoutRepeatingOutput(t *testing.T) {
	const writers, rounds = 4, 25
	db := newDatabase(t, session.Config{})
	reader := connect(t, db)
	reader.expect(`CREATE TABLE t AS SELECT 1 AS id, 0 AS n => SELECT 1`)
	var returned sync.Map
	var group sync.WaitGroup
	for range writers {
		writer := connect(t, db)
		group.Go(func() {
			for range rounds {
				returned.Store(writer.run(slowIncrement), nil)
			}
		})
	}
	group.Wait()
	for n := 1; n <= writers*rounds; n++ {
		if _, ok := returned.Load(strconv.Itoa(n)); !ok {
			t.Fatalf("no statement returned just %d", n)
		}
	}
	reader.expect(`SELECT n FROM t => ` + strconv.Itoa(writers*rounds))
}

func TestLongWriteIsNotStarvedByShortOnes(t *testing.T) {
	long, short := twoUsers(t)
	done := make(chan struct{})
	go func() {
		defer close(done)
		long.expect(`UPDATE t SET n = n + 1 WHERE pg_sleep(0.02) IS NOT NULL => UPDATE 2`)
	}()
	for increments := 1; ; increments++ {
		select {
		case <-done:
			short.expect(`SELECT n FROM t WHERE id = 1 => ` + strconv.Itoa(increments))
			return
		default:
			short.expect(`UPDATE t SET n = n + 1 WHERE id = 1 => UPDATE 1`)
		}
	}
}

func TestTemporaryTablesBelongToTheirSession(t *testing.T) {
	first, second := twoUsers(t)
	first.expect(`
		CREATE TEMP TABLE t AS SELECT 7 AS n  => SELECT 1
		SELECT name, row_count FROM gsql_tables => t|1; public.t|2`)
	second.expect(`
		DELETE FROM t WHERE id = 1              => DELETE 1
		SELECT name, row_count FROM gsql_tables => t|1
		TABLE pg_temp_1.t                       => ERROR 42P01
		CREATE TABLE pg_temp_1.u (n int)        => ERROR 3F000`)
	first.expect(`
		TABLE t; CREATE TEMP VIEW v AS TABLE public.t => 7; CREATE VIEW
		DISCARD TEMP; SELECT id FROM t                => DISCARD TEMP; 2
		CREATE TEMP VIEW v AS TABLE t                 => CREATE VIEW`)
	second.expect(`DROP TABLE t => ERROR 2BP01`)
	first.Close()
	second.expect(`DROP TABLE t => DROP TABLE`)
}

func TestWritesUnderExplainAndReadOnly(t *testing.T) {
	first, _ := twoUsers(t)
	first.run("EXPLAIN DELETE FROM t; EXPLAIN ANALYZE UPDATE t SET n = 5 WHERE id = 1")
	first.expect(`
		BEGIN READ ONLY; DELETE FROM t                => BEGIN; ERROR 25006
		ROLLBACK; BEGIN READ ONLY; CREATE SCHEMA s    => ROLLBACK; BEGIN; ERROR 25006
		ROLLBACK; SELECT count(*), sum(n) FROM t      => ROLLBACK; 2|5`)
}

func TestPositionsAcrossSegments(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t AS SELECT i, 0 AS n FROM generate_series(1, 300000) i => SELECT 300000
		DELETE FROM t WHERE i % 3 = 0                                        => DELETE 100000
		UPDATE t SET n = 1 WHERE i IN (1, 131072, 131073, 262145, 299999)    => UPDATE 4
		SELECT count(*), sum(i), sum(i * n) FROM t                           => 200000|30000000000|693217`)
}
