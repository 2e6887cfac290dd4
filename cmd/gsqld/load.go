package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

type loadCommand struct {
	Files   []string `arg:"" name:"file" sep:"none"`
	Table   string   `placeholder:"NAME" help:"The table, or SCHEMA.NAME. The default is the first file's name."`
	Append  bool     `help:"Add to a table that exists, matching columns by name. A value that its column would round or cut is an error."`
	Columns []string `placeholder:"NAME" help:"Load only these columns of the files."`
	Format  string   `help:"csv, json, parquet or arrow. The default follows the first file's extension, or else is csv."`
	Option  []string `sep:"none" placeholder:"NAME=VALUE" help:"An option of read_csv, such as date_order=dmy. May be repeated."`
	URL     string   `help:"The server. The default is postgres://gsql@${listen}/gsql, or at GSQL_LISTEN."`
	Listen  string   `env:"GSQL_LISTEN" default:"${listen}" hidden:""`
}

func (o *loadCommand) describeFiles() format.LocalFiles {
	localFiles := format.LocalFiles{Paths: o.Files, Format: o.Format}
	for _, name := range o.Columns {
		localFiles.Columns = append(localFiles.Columns, strings.TrimSpace(name))
	}
	for _, option := range o.Option {
		name, value, _ := strings.Cut(option, "=")
		localFiles.Options = append(localFiles.Options, catalog.Argument{Name: name, Value: column.TextValue(value)})
	}
	return localFiles
}

// Run reads the files in this process, so that the server needs no access to them.
func (o *loadCommand) Run(ctx context.Context, output outputStreams) error {
	stem, _, _ := strings.Cut(filepath.Base(o.Files[0]), ".")
	o.Table = cmp.Or(o.Table, regexp.MustCompile(`[^\pL\pN]+`).ReplaceAllString(strings.ToLower(stem), "_"))
	localFiles := o.describeFiles()
	conn, err := pgx.Connect(ctx, cmp.Or(o.URL, "postgres://gsql@"+o.Listen+"/gsql"))
	if err != nil {
		return fmt.Errorf("%w\nStart gsqld, or say where it is with --url", err)
	}
	defer conn.Close(ctx)

	if o.Append {
		if localFiles.TargetColumns, err = queryColumns(ctx, conn, o.quoteTable()); err != nil {
			return formatLoadError(err)
		}
	}
	var progress files.Progress
	stop := showProgress(output.terminal, "inspecting", &progress)
	relation, err := localFiles.Relation(ctx, &progress)
	if stop(); err != nil {
		return formatLoadError(err)
	}
	var rows int64
	progress.Bytes.Store(0)
	stop = showProgress(output.terminal, "loading", &progress)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) (err error) {
		if o.Append {
			if err := widenScales(ctx, tx, o.quoteTable(), relation); err != nil {
				return err
			}
			progress.Bytes.Store(0)
		}
		rows, err = o.sendRows(ctx, tx, relation)
		return err
	})
	if stop(); err != nil {
		return formatLoadError(err)
	}
	fmt.Fprintf(output.out, "loaded %d rows into %s\n", rows, o.Table)
	for _, f := range relation.Fields {
		fmt.Fprintf(output.out, "  %q %s\n", f.Name, f.Type)
	}
	return nil
}

func (o *loadCommand) quoteTable() string {
	return pgx.Identifier(strings.Split(o.Table, ".")).Sanitize()
}

// queryColumns returns the columns of an existing table. It reads the catalog, since a role may have the
// INSERT privilege without SELECT.
func queryColumns(ctx context.Context, conn *pgx.Conn, quotedTable string) ([]column.Field, error) {
	rows, _ := conn.Query(ctx, `SELECT attname, atttypid, atttypmod FROM pg_catalog.pg_attribute
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, pgx.QueryExecModeSimpleProtocol, quotedTable)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (f column.Field, err error) {
		var typeOID uint32
		var modifier int32
		if err := row.Scan(&f.Name, &typeOID, &modifier); err != nil {
			return f, err
		}
		kind, known := column.FindTypeByOID(typeOID)
		if !known {
			return f, fmt.Errorf("column %q has the unsupported type OID %d", f.Name, typeOID)
		}
		f.Type = applyModifier(kind, modifier)
		return f, nil
	})
}

// applyModifier is the inverse of column.Type.Modifier.
func applyModifier(kind column.TypeID, modifier int32) column.Type {
	const headerBytes = 4
	t := kind.Type()
	switch element := kind.Element(); {
	case modifier < 0:
	case element == column.Numeric:
		t = column.Type{ID: kind, Precision: uint8((modifier - headerBytes) >> 16), Scale: uint8(modifier - headerBytes)}
	case element.IsText():
		t.Length = modifier - headerBytes
	default:
		t.DroppedDigits = uint8(column.SecondDigits - modifier)
	}
	return t
}

func quoteIdentifier(name string) string { return pgx.Identifier{name}.Sanitize() }

// widenScales gives the table's unconstrained numeric columns the decimals that relation's values need. COPY
// cannot do that, but an INSERT of constants does, even of no rows, and it needs the same privilege.
func widenScales(ctx context.Context, tx pgx.Tx, quotedTable string, relation *catalog.VirtualTable) error {
	var projection []int
	var names []string
	for i, f := range relation.Fields {
		if f.Type.IsUnconstrainedNumeric() {
			projection, names = append(projection, i), append(names, quoteIdentifier(f.Name))
		}
	}
	scales, err := format.MeasureScales(ctx, relation, projection)
	if err != nil || len(scales) == 0 {
		return err
	}
	values := sliceutil.Map(scales, func(scale int) string { return fmt.Sprintf("1e-%d", scale) })
	_, err = tx.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s WHERE false", quotedTable, strings.Join(names, ", "), strings.Join(values, ", ")))
	return err
}

func (o *loadCommand) sendRows(ctx context.Context, tx pgx.Tx, relation *catalog.VirtualTable) (int64, error) {
	table := o.quoteTable()
	names := sliceutil.Map(relation.Fields, func(f column.Field) string { return quoteIdentifier(f.Name) })
	copyFormat := "text"
	if !o.Append {
		copyFormat = "binary"
		if _, err := tx.Exec(ctx, format.BuildCreateTable(table, relation.Fields, quoteIdentifier)); err != nil {
			return 0, err
		}
	}
	var tag pgconn.CommandTag
	err := format.PipeRelation(ctx, relation, copyFormat, func(data io.Reader) (err error) {
		tag, err = tx.Conn().PgConn().CopyFrom(ctx, data, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", table, strings.Join(names, ", "), copyFormat))
		return err
	})
	return tag.RowsAffected(), err
}

// formatLoadError joins the message, detail, context and hint of err, and rewrites read_csv's options as
// command-line flags.
func formatLoadError(err error) error {
	var parts []string
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		hint := strings.Replace(e.Hint, "Name the other columns", "Name the other columns with --columns", 1)
		parts = []string{e.Message, e.Where, e.Detail, regexp.MustCompile(`(\w+) => `).ReplaceAllString(hint, "--option $1=")}
	} else if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		if parts = []string{e.Message, e.Where, e.Detail, e.Hint}; e.Code == string(sqlerr.DuplicateTable) {
			parts = append(parts, "Name another with --table, or add to it with --append.")
		}
	} else {
		return err
	}
	return errors.New(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n  "))
}
