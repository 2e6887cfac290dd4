package session_test

import (
	"testing"

	"github.com/gsqld/gsqld/session"
)

func TestStatementsOfOneTextShareATransaction(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t (x int)                                       => CREATE TABLE
		INSERT INTO t VALUES (1); SELECT 1/0                         => INSERT 0 1; ERROR 22012
		INSERT INTO t VALUES (2); SELEC                              => ERROR 42601
		INSERT INTO t VALUES (3); COMMIT; INSERT INTO t VALUES (1/0) => INSERT 0 1; WARNING 25P01; COMMIT; ERROR 22012
		INSERT INTO t VALUES (4); BEGIN                              => INSERT 0 1; BEGIN
		ROLLBACK                                                     => ROLLBACK
		SELECT 1; SAVEPOINT a                                        => 1; ERROR 25P01
		TABLE t                                                      => 3`)
}

func TestFailedTransaction(t *testing.T) {
	newUser(t).expect(`
		BEGIN; CREATE TABLE t (x int); BEGIN => BEGIN; CREATE TABLE; WARNING 25001; BEGIN
		SELECT nothing                       => ERROR 42703
		SELECT 1                             => ERROR 25P02
		SAVEPOINT a                          => ERROR 25P02
		COMMIT                               => ROLLBACK
		TABLE t                              => ERROR 42P01`)
}

func TestSavepoints(t *testing.T) {
	newUser(t).expect(`
		BEGIN; CREATE TABLE t AS SELECT 1 AS x             => BEGIN; SELECT 1
		SAVEPOINT a; INSERT INTO t VALUES (2)              => SAVEPOINT; INSERT 0 1
		SAVEPOINT a; SAVEPOINT b; DROP TABLE t; TABLE t    => SAVEPOINT; SAVEPOINT; DROP TABLE; ERROR 42P01
		ROLLBACK TO a; SELECT sum(x) FROM t                => ROLLBACK; 3
		RELEASE b                                          => ERROR 3B001
		ROLLBACK TO a; RELEASE a; ROLLBACK TO a; TABLE t   => ROLLBACK; RELEASE; ROLLBACK; 1
		INSERT INTO t VALUES (4); COMMIT                   => INSERT 0 1; COMMIT
		SELECT sum(x) FROM t                               => 5`)
}

func TestIsolation(t *testing.T) {
	db := newDatabase(t, session.Config{})
	writer, committed, repeatable := connect(t, db), connect(t, db), connect(t, db)
	repeatable.expect(`BEGIN ISOLATION LEVEL REPEATABLE READ => BEGIN`)
	writer.expect(`CREATE TABLE t AS SELECT 1 AS x => SELECT 1`)
	repeatable.expect(`SELECT sum(x) FROM t => 1`)
	committed.expect(`BEGIN; INSERT INTO t VALUES (10); SAVEPOINT a => BEGIN; INSERT 0 1; SAVEPOINT`)
	writer.expect(`INSERT INTO t VALUES (100); SELECT sum(x) FROM t => INSERT 0 1; 101`)
	committed.expect(`
		INSERT INTO t VALUES (1000); SELECT sum(x) FROM t => INSERT 0 1; 1111
		ROLLBACK TO a; SELECT sum(x) FROM t; COMMIT       => ROLLBACK; 111; COMMIT`)
	repeatable.expect(`SELECT sum(x) FROM t; COMMIT; SELECT sum(x) FROM t => 1; COMMIT; 111`)
}

func TestConflictingCommitChangesNothing(t *testing.T) {
	db := newDatabase(t, session.Config{})
	first, second := connect(t, db), connect(t, db)
	second.expect(`BEGIN; CREATE TABLE t (y int); SET gsql.engine = cpu => BEGIN; CREATE TABLE; SET`)
	first.expect(`CREATE TABLE t AS SELECT 1 AS x => SELECT 1`)
	second.expect(`
		COMMIT                            => ERROR 40001
		SELECT x FROM t; SHOW gsql.engine => 1; auto`)
}

func TestTransactionModes(t *testing.T) {
	newUser(t).expect(`
		CREATE TABLE t (x int)                                       => CREATE TABLE
		BEGIN READ ONLY; INSERT INTO t VALUES (1)                    => BEGIN; ERROR 25006
		ROLLBACK; BEGIN READ ONLY; TABLE t; SET TRANSACTION READ WRITE => ROLLBACK; BEGIN; ERROR 25001
		ROLLBACK; BEGIN; TABLE t; SET transaction_isolation = 'repeatable read' => ROLLBACK; BEGIN; ERROR 25001
		ROLLBACK; SHOW transaction isolation level                   => ROLLBACK; read committed
		BEGIN ISOLATION LEVEL SERIALIZABLE                           => ERROR 0A000
		SET default_transaction_isolation = serializable             => ERROR 0A000
		SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY         => SET
		COPY t FROM STDIN                                            => ERROR 25006
		BEGIN READ WRITE; DROP TABLE t; COMMIT                       => BEGIN; DROP TABLE; COMMIT`)
}

func TestWriteConflictFailsExecuteButNotPrepare(t *testing.T) {
	db := newDatabase(t, session.Config{})
	first, second := connect(t, db), connect(t, db)
	first.expect(`CREATE TABLE t AS SELECT 1 AS x => SELECT 1`)
	second.expect(`BEGIN; UPDATE t SET x = 2 => BEGIN; UPDATE 1`)
	first.expect(`UPDATE t SET x = 3 => UPDATE 1`)
	for _, text := range []string{"TABLE t", "DELETE FROM t"} {
		if _, err := second.Prepare(text, text, nil); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	second.expect(`
		TABLE t         => ERROR 40001
		COMMIT; TABLE t => ROLLBACK; 3`)
}
