package client

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Table is a table or a view.
type Table struct {
	Name, Kind string
	// Rows is nil for a view.
	Rows *int64
}

// Column is a column of a table or a view.
type Column struct {
	Name string
	// Type is the SQL type, such as numeric(12,2).
	Type     string
	Nullable bool
}

// Tables lists the tables and views by name.
func (c *Client) Tables(ctx context.Context) ([]Table, error) {
	rows, err := c.Query(ctx, "SELECT name, kind, row_count FROM gsql_tables ORDER BY name")
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Table])
}

// TableDetails lists the columns of the table or view that has exactly this name. If there is none,
// the error wraps pgx.ErrNoRows.
func (c *Client) TableDetails(ctx context.Context, table string) ([]Column, error) {
	rows, err := c.Query(ctx, `SELECT name, type, nullable FROM gsql_columns WHERE table_name = $1 ORDER BY "position"`, table)
	if err != nil {
		return nil, err
	}
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Column])
	if err == nil && len(columns) == 0 {
		return nil, fmt.Errorf("gsql: table %q does not exist: %w", table, pgx.ErrNoRows)
	}
	return columns, err
}
