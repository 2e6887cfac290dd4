package session_test

import (
	"strconv"
	"sync"
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestConcurrentUpsertsAllCount(t *testing.T) {
	const writers, keys = 4, 20
	db := newDatabase(t, session.Config{})
	reader := connect(t, db)
	reader.expect(`CREATE TABLE t (id int PRIMARY KEY, n int) => CREATE TABLE`)
	var group sync.WaitGroup
	for range writers {
		writer := connect(t, db)
		group.Go(func() {
			for key := range keys { // The sleep leaves time for the others to commit first.
				writer.expect("INSERT INTO t SELECT " + strconv.Itoa(key) + ", 1 WHERE pg_sleep(0.001) IS NOT NULL " +
					"ON CONFLICT (id) DO UPDATE SET n = t.n + 1 => INSERT 0 1")
			}
		})
	}
	group.Wait()
	reader.expect(`SELECT count(*), min(n), max(n) FROM t => 20|4|4`)
}

func TestUpsertOfConcurrentlyInsertedKeyIsASerializationFailure(t *testing.T) {
	first, second := twoUsers(t)
	first.expect(`BEGIN; INSERT INTO t VALUES (3, 1) ON CONFLICT DO NOTHING => BEGIN; INSERT 0 1`)
	second.expect(`INSERT INTO t VALUES (3, 2) => INSERT 0 1`)
	first.expect(`COMMIT => ERROR 40001`)
}

func TestSequencesNeitherConflictNorRepeat(t *testing.T) {
	first, second := twoUsers(t)
	first.expect(`
		CREATE TABLE s (id serial PRIMARY KEY)           => CREATE TABLE
		BEGIN; INSERT INTO s DEFAULT VALUES RETURNING id => BEGIN; 1`)
	second.expect(`INSERT INTO s DEFAULT VALUES RETURNING id => 2`)
	first.expect(`COMMIT; SELECT sum(id) FROM s => COMMIT; 3`)
}

func TestUpdateDoesNotBufferItsRows(t *testing.T) {
	connect(t, newDatabase(t, session.Config{Memory: 8 << 20})).expect(`
		CREATE TABLE t AS SELECT i, 0 AS n FROM generate_series(1, 1000000) i => SELECT 1000000
		UPDATE t SET n = 2                                                    => UPDATE 1000000
		SELECT sum(n) FROM t                                                  => 2000000`)
}
