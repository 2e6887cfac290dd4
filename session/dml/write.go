// Package dml runs INSERT, UPDATE and DELETE, and applies defaults and CHECK constraints to new rows.
//
// Each statement binds to one query (see bind.Write), which is authorized when it is planned. Its rows are split
// into the positions to delete, the rows to add and the RETURNING list, and go to storage in one atomic Replace.
package dml

import (
	"context"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/planner/bind"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/storage/mvcc"
	"github.com/gsqld/gsqld/storage/segment"
)

// RowStore is the part of a transaction that changes rows.
type RowStore interface {
	Replace(ctx context.Context, deletions *segment.DeletionVector, produce func(column.Emit) error) (int64, error)
}

// StatementContext is what a write needs of its transaction.
type StatementContext struct {
	Store  RowStore
	Errors *ErrorPolicy
}

// Write is a planned and authorized INSERT, UPDATE or DELETE.
type Write struct {
	Query   *query.Query
	bound   *bind.Write
	planner *query.Planner
}

// Result is the outcome of a Write.
type Result struct {
	Tag string
	// Fields and Batches are the RETURNING list and its rows, which take Bytes of memory.
	Fields  []column.Field
	Batches []*column.Batch
	Bytes   int64
}

// Plan binds, authorizes and plans a statement. args are the values of its parameters.
func Plan(p *query.Planner, tree sql.DML, args []column.Value) (*Write, error) {
	bound, err := bind.Change(p.Env, tree, query.NewParams(args))
	if err != nil {
		return nil, err
	}
	q, err := p.Plan(bound.Result)
	if err != nil {
		return nil, err
	}
	return &Write{Query: q, bound: bound, planner: p}, nil
}

// Command returns "INSERT", "UPDATE" or "DELETE".
func (w *Write) Command() string { return w.bound.Command }

// Execute runs the write to completion.
func (w *Write) Execute(ctx context.Context, c StatementContext) (Result, error) {
	sink := &rowSink{
		Write: w.bound, memory: w.planner.Runtime.Memory.NewReservation(), result: Result{Fields: w.bound.Returning},
		deleted: segment.NewDeletionVector(w.bound.Table), insertedKeys: mvcc.NewKeySet(w.bound.Arbiters),
	}
	defer sink.memory.Release()
	c.Errors.hasUpsert = c.Errors.hasUpsert || len(w.bound.Arbiters) > 0
	_, err := replaceRows(ctx, w.planner, c.Store, sink.deleted, func(ctx context.Context, emit column.Emit) error {
		return w.Query.RunForStorage(ctx, sink.newEmit(ctx, w.planner, emit))
	})
	command := w.bound.Command
	if command == "INSERT" {
		command += " 0" // The protocol's obsolete OID field.
	}
	sink.result.Tag = query.FormatTag(command, sink.rowCount)
	return sink.result, c.Errors.FilterWriteError(w.planner.Checker, w.bound.Table, err)
}

// Append adds the rows of q, which p planned, to table and returns their number. It checks no privilege on table.
func Append(ctx context.Context, p *query.Planner, store RowStore, q *query.Query, table *catalog.Table) (int64, error) {
	return replaceRows(ctx, p, store, segment.NewDeletionVector(table), q.RunForStorage)
}

// replaceRows calls store.Replace within the statement's memory budget.
func replaceRows(ctx context.Context, p *query.Planner, store RowStore, deleted *segment.DeletionVector, produce query.Producer) (rowCount int64, err error) {
	ctx = buffer.NewContext(ctx, p.Runtime.Memory)
	err = p.Runtime.Memory.Admission().RunOnce(ctx, func() (err error) {
		rowCount, err = store.Replace(ctx, deleted, func(emit column.Emit) error { return produce(ctx, emit) })
		return err
	})
	return rowCount, err
}
