package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	firstPieceRows = 1024
	// pieceBytes is about how much of a record goes in one statement.
	pieceBytes = 16 << 20
	// maxPieceBytes is a little less than the server takes in one message.
	maxPieceBytes = 255 << 20
)

// LoadTable appends the records to the table that has exactly this name, and returns the number of
// rows. A missing table is made from their schema. Columns are matched by name and cast as INSERT
// does, but a value that would be rounded or truncated is an error. Either everything is loaded or nothing.
func (c *Client) LoadTable(ctx context.Context, table string, records ...arrow.RecordBatch) (int64, error) {
	if len(records) == 0 {
		return 0, errors.New("gsql: LoadTable needs a record, which may be empty")
	}
	conn, err := c.Acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Release()
	return load(ctx, conn.Conn(), table, records[0].Schema(), func(l *loader) error {
		for _, record := range records {
			if err := l.insertPieces(ctx, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// loader inserts into a table, within a transaction.
type loader struct {
	conn  *pgx.Conn
	table string
	rows  int64
}

// load makes the table if it is missing and calls fill, all in one transaction.
func load(ctx context.Context, conn *pgx.Conn, table string, schema *arrow.Schema, fill func(*loader) error) (int64, error) {
	noRows, err := encodeStream(schema)
	if err != nil {
		return 0, err
	}
	l := &loader{conn: conn, table: pgx.Identifier{table}.Sanitize()}
	err = pgx.BeginFunc(ctx, conn, func(pgx.Tx) error {
		if err := l.exec(ctx, "CREATE TABLE IF NOT EXISTS "+l.table+" AS SELECT * FROM gsql_import_arrow($1)", noRows); err != nil {
			return err
		}
		return fill(l)
	})
	if err != nil {
		return 0, err
	}
	return l.rows, nil
}

// insertPieces sizes each piece of the record by how large the one before it turned out.
func (l *loader) insertPieces(ctx context.Context, record arrow.RecordBatch) error {
	for from, step := int64(0), int64(firstPieceRows); from < record.NumRows(); {
		rows := min(step, record.NumRows()-from)
		piece := record.NewSlice(from, from+rows)
		stream, err := encodeStream(record.Schema(), piece)
		piece.Release()
		if err != nil {
			return err
		}
		fitting := max(1, rows*pieceBytes/int64(len(stream)))
		switch {
		case len(stream) <= maxPieceBytes:
			if err := l.insert(ctx, record.Schema(), "gsql_import_arrow", "$1", stream); err != nil {
				return err
			}
			// The step does not shrink: a large dictionary would take it down to one row.
			from, step = from+rows, max(step, fitting)
		case rows > 1:
			step = fitting
		default:
			return fmt.Errorf("gsql: a row takes %d bytes, and at most %d can be sent", len(stream), maxPieceBytes)
		}
	}
	return nil
}

// insert appends the rows of an import function. arguments is SQL, whose parameters are values.
func (l *loader) insert(ctx context.Context, schema *arrow.Schema, function, arguments string, values ...[]byte) error {
	names := make([]string, schema.NumFields())
	for i, field := range schema.Fields() {
		names[i] = pgx.Identifier{field.Name}.Sanitize()
	}
	source := fmt.Sprintf("%s(%s, target_table => %s)", function, arguments, quote(l.table))
	return l.exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s", l.table, strings.Join(names, ", "), source), values...)
}

// exec binds bytea values without preparing the statement, whose columns depend on them.
func (l *loader) exec(ctx context.Context, statement string, values ...[]byte) error {
	types := make([]uint32, len(values))
	for i := range types {
		types[i] = pgtype.ByteaOID
	}
	tag, err := l.conn.PgConn().ExecParams(ctx, statement, values, types, []int16{pgx.BinaryFormatCode}, nil).Close()
	l.rows += tag.RowsAffected()
	return err
}
