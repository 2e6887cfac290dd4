package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/gsqld/gsqld/client"
)

// soakSchema has enough facts for the GPU to be chosen. Each k has 1,200 of them.
const soakSchema = `
	CREATE TABLE facts AS SELECT n::bigint AS n, n % 100 AS k, 'fact ' || n AS label FROM generate_series(0, 119999) AS g(n);
	CREATE TABLE accounts (id int PRIMARY KEY, balance bigint);
	INSERT INTO accounts SELECT id, 100 FROM generate_series(0, 199) AS g(id);
	CREATE TABLE ledger (worker int, amount bigint);
	GRANT ALL ON facts, accounts, ledger TO analyst`

func sumOfFacts(k int) int64 { return 1200*int64(k) + 100*1199*1200/2 }

// longRunningQuery would take hours on either engine.
const longRunningQuery = "SELECT count(*) FROM facts a, facts b, facts c WHERE a.n + b.n + c.n = -1 - a.k * b.k * c.k"

type worker struct {
	ctx    context.Context
	client *client.Client
	id     int
	gpu    bool
	random *rand.Rand
	// committedSum is the sum of the worker's committed rows in ledger.
	committedSum int64
}

var soakActions = []struct {
	name string
	run  func(*worker) error
}{
	{"aggregate", func(w *worker) error {
		k := w.random.IntN(100)
		return w.expectResult(sumOfFacts(k), "SELECT sum(n)::bigint FROM facts WHERE k = $1", k)
	}},
	{"join", func(w *worker) error {
		return w.expectResult(120000-7, "SELECT count(DISTINCT a.label) FROM facts a JOIN facts b ON a.n = b.n + 7")
	}},
	{"audit", func(w *worker) error { return w.expectResult(200*100, "SELECT sum(balance)::bigint FROM accounts") }},
	{"transfer", (*worker).transfer},
	{"book", (*worker).writeLedger},
	{"export by descriptor", func(w *worker) error { return w.export(false, client.ByDescriptor) }},
	{"export by wire", func(w *worker) error { return w.export(false, client.ByWire) }},
	{"export on the GPU by descriptor", func(w *worker) error { return w.export(true, client.ByDescriptor) }},
	{"export on the GPU by handle", func(w *worker) error { return w.export(true, client.ByHandle) }},
	{"cursor", func(w *worker) error {
		return cmp.Or(w.exec("BEGIN; DECLARE c CURSOR FOR SELECT n FROM facts; FETCH 5 c; ROLLBACK"), w.checkLedger())
	}},
	{"time out", func(w *worker) error {
		return expectSQLState("57014", w.exec(fmt.Sprintf("SET LOCAL statement_timeout = %d; %s", 1+w.random.IntN(50), longRunningQuery)))
	}},
	{"cancel", (*worker).cancel},
	{"terminate", func(w *worker) error {
		return expectSQLState("57P01", w.exec(w.getOpenTransactionSQL()+"SELECT pg_terminate_backend(pg_backend_pid()); COMMIT"))
	}},
	{"disconnect", (*worker).disconnect},
}

func (w *worker) exec(text string, args ...any) error {
	_, err := w.client.Exec(w.ctx, text, args...)
	return err
}

func (w *worker) expectResult(expected int64, query string, args ...any) error {
	var got int64
	if err := w.client.QueryRow(w.ctx, query, args...).Scan(&got); err != nil || got == expected {
		return err
	}
	return fmt.Errorf("%s gives %d, expected %d", query, got, expected)
}

func expectSQLState(expected string, err error) error {
	if rejection, ok := errors.AsType[*pgconn.PgError](err); ok && rejection.Code == expected {
		return nil
	}
	return errors.Join(fmt.Errorf("expected error %s", expected), err)
}

// transfer runs either one statement, which the server retries, or a transaction that may fail with 40001.
func (w *worker) transfer() error {
	from := w.random.IntN(200)
	to := (from + 1 + w.random.IntN(199)) % 200
	if w.random.IntN(2) == 0 {
		return w.exec("UPDATE accounts SET balance = balance + CASE id WHEN $1 THEN -3 ELSE 3 END WHERE id IN ($1, $2)", from, to)
	}
	err := pgx.BeginFunc(w.ctx, w.client, func(tx pgx.Tx) error {
		_, debitErr := tx.Exec(w.ctx, "UPDATE accounts SET balance = balance - 5 WHERE id = $1", from)
		_, creditErr := tx.Exec(w.ctx, "UPDATE accounts SET balance = balance + 5 WHERE id = $1", to)
		return cmp.Or(debitErr, creditErr)
	})
	if expectSQLState("40001", err) == nil {
		return nil
	}
	return err
}

// writeLedger adds rows by COPY, and deletes others.
func (w *worker) writeLedger() error {
	rows := make([][]any, 1+w.random.IntN(300))
	for i := range rows {
		amount := w.random.Int64N(1000)
		rows[i], w.committedSum = []any{w.id, amount}, w.committedSum+amount
	}
	if _, err := w.client.CopyFrom(w.ctx, pgx.Identifier{"ledger"}, []string{"worker", "amount"}, pgx.CopyFromRows(rows)); err != nil {
		return err
	}
	deleted, _ := w.client.Query(w.ctx, "DELETE FROM ledger WHERE worker = $1 AND amount % 7 = $2 RETURNING amount", w.id, w.random.IntN(7))
	var amount int64
	_, err := pgx.ForEachRow(deleted, []any{&amount}, func() error {
		w.committedSum -= amount
		return nil
	})
	return cmp.Or(err, w.checkLedger())
}

func (w *worker) checkLedger() error {
	return w.expectResult(w.committedSum, "SELECT coalesce(sum(amount), 0)::bigint FROM ledger WHERE worker = $1", w.id)
}

// export uses host memory if onGPU is set but there is no GPU.
func (w *worker) export(onGPU bool, delivery client.Delivery) error {
	const query = "SELECT n FROM facts WHERE k = $1"
	k := w.random.IntN(100)
	check := func(record arrow.RecordBatch, err error) error {
		if err != nil {
			return err
		}
		defer record.Release()
		var sum int64
		for _, n := range record.Column(0).(*array.Int64).Int64Values() {
			sum += n
		}
		if sum != sumOfFacts(k) {
			return fmt.Errorf("the export of %d sums to %d", k, sum)
		}
		return nil
	}
	if onGPU && !w.gpu {
		onGPU, delivery = false, client.ByDescriptor
	}
	if !onGPU {
		result, err := w.client.Select(w.ctx, query, delivery, k)
		if err != nil {
			return err
		}
		return errors.Join(check(result.Record()), result.Close())
	}
	result, err := w.client.SelectGPU(w.ctx, query, delivery, k)
	if err != nil {
		return err
	}
	view, err := result.View()
	if err != nil {
		return errors.Join(err, result.Close())
	}
	return errors.Join(check(view.Record()), view.Release(), result.Close())
}

// cancel repeats its request, since one that comes before the statement has no effect.
func (w *worker) cancel() error {
	return w.client.AcquireFunc(w.ctx, func(conn *pgxpool.Conn) error {
		outcome := make(chan error, 1)
		go func() { outcome <- conn.Conn().PgConn().Exec(w.ctx, longRunningQuery).Close() }()
		for {
			select {
			case err := <-outcome:
				return expectSQLState("57014", err)
			case <-time.After(time.Duration(1+w.random.IntN(30)) * time.Millisecond):
				_ = conn.Conn().PgConn().CancelRequest(w.ctx)
			}
		}
	})
}

// getOpenTransactionSQL starts a transaction that holds a temporary table, a row and a lease.
func (w *worker) getOpenTransactionSQL() string {
	export := "gsql_export_host"
	if w.gpu {
		export = "gsql_export_gpu"
	}
	return fmt.Sprintf(`CREATE TEMP TABLE scratch AS SELECT 1; COMMIT; BEGIN; INSERT INTO ledger VALUES (%d, 1);
		SELECT lease_id FROM %s('SELECT n FROM facts WHERE k = 1');`, w.id, export)
}

// disconnect closes the socket in the middle of a result, without a Terminate message.
func (w *worker) disconnect() error {
	pooled, err := w.client.Acquire(w.ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(w.ctx)
	defer conn.PgConn().Conn().Close()
	if _, err := conn.Exec(w.ctx, w.getOpenTransactionSQL()); err != nil {
		return err
	}
	if rows, _ := conn.Query(w.ctx, "SELECT * FROM facts"); !rows.Next() {
		return errors.Join(errors.New("no row came"), rows.Err())
	}
	return nil
}
