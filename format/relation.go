// Package format connects the file codecs to SQL: the table functions read_csv, read_json, read_parquet and
// read_arrow, the Loader of COPY FROM, the Writer of COPY TO, and the files of gsqld load and of uploads.
//
// The codecs are the packages csv, json, pgcopy, parquet and arrow. Package files has paths and compression,
// and package schema has column names. A table function reads its files twice. At planning time the codec's
// Inspect finds the columns. The plan then reads the rows, and fails if a file has changed in between.
package format

import (
	"context"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/format/csv"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/filescan"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/json"
	"github.com/gsqld/gsqld/format/parquet"
	"github.com/gsqld/gsqld/format/schema"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// relationRequest asks for the relation that some files hold.
type relationRequest struct {
	filescan.Request
	// columnNames and targetColumns are as in LocalFiles.
	columnNames   []string
	targetColumns []column.Field
}

// inspectFunc returns a reader for each of a request's files.
type inspectFunc func(context.Context, filescan.Request) ([]filescan.FileReader, error)

func findInspector(function string) inspectFunc {
	return map[string]inspectFunc{
		"read_csv": csv.Inspect, "read_json": json.Inspect, "read_parquet": parquet.Inspect, "read_arrow": arrow.Inspect,
	}[function]
}

// FindTableFunction returns read_csv, read_json, read_parquet or read_arrow, and nil for any other name.
// A call inspects the files, which ctx can cancel.
func FindTableFunction(ctx context.Context, dir files.ImportDir, name string, budget *buffer.Budget) catalog.TableFunction {
	if findInspector(name) == nil {
		return nil
	}
	return func(args []catalog.Argument) (*catalog.VirtualTable, error) {
		pattern, options, err := splitPathArgument(name, args)
		if err != nil {
			return nil, err
		}
		inputs, err := dir.Find(pattern, new(files.Progress))
		if err != nil {
			return nil, err
		}
		return relationRequest{Request: filescan.Request{Function: name, Inputs: inputs, Options: options, Budget: budget}}.buildRelation(ctx)
	}
}

// buildRelation returns a relation with the first file's columns, which the others may have in any order.
func (r relationRequest) buildRelation(ctx context.Context) (*catalog.VirtualTable, error) {
	if len(r.Options) > 0 && r.Function != "read_csv" && r.Function != "read_json" {
		return nil, formaterr.NewUnknownOption(r.Function, r.Options[0].Name)
	}
	r.HasTargetTypes = r.targetColumns != nil
	readers, err := findInspector(r.Function)(ctx, r.Request)
	if err != nil {
		return nil, err
	}
	if len(readers[0].Fields) == 0 {
		return nil, formaterr.NewBadFormat(`file "%s" has no columns`, readers[0].Input.Path)
	}
	selected, err := selectColumns(readers[0].Fields, r.columnNames)
	if err != nil {
		return nil, err
	}
	// Names are truncated last, so that long ones with a common prefix are selected and aligned correctly.
	relation := &catalog.VirtualTable{Name: r.Function, Fields: schema.DeduplicateNames(sliceutil.Select(readers[0].Fields, selected))}
	targets, err := r.assignTargetTypes(relation.Fields)
	if err != nil {
		return nil, err
	}
	source := &fileSource{readers: readers, targets: targets, budget: r.Budget}
	for _, reader := range readers {
		aligned, err := alignColumns(reader, readers[0], targets == nil)
		if err != nil {
			return nil, err
		}
		source.columnIndexes = append(source.columnIndexes, sliceutil.Select(aligned, selected))
		relation.EstimatedRows += reader.RowCount
	}
	relation.TableSource = source
	return relation, nil
}

// fileSource is the catalog.TableSource of some inspected files.
type fileSource struct {
	readers []filescan.FileReader
	// columnIndexes[i][j] is the index in readers[i].Fields of the relation's column j.
	columnIndexes [][]int
	// targets is nil, or has the target type of each column of the relation.
	targets []column.Type
	budget  *buffer.Budget
}

// PlanSplits returns all splits of all files. It does not use their statistics to prune.
func (s *fileSource) PlanSplits(projection []int, _ []catalog.RangePredicate) catalog.ScanPlan {
	var targets []column.Type
	if s.targets != nil {
		targets = sliceutil.Select(s.targets, projection)
	}
	scans := make([]filescan.FileScan, len(s.readers))
	for i, reader := range s.readers {
		scans[i] = reader.NewScan(sliceutil.Select(s.columnIndexes[i], projection), targets)
	}
	return filescan.PlanSplits(scans, s.budget)
}

// selectColumns returns the indexes in fields of the given names, or all indexes if names is nil.
func selectColumns(fields []column.Field, names []string) (indexes []int, err error) {
	if names == nil {
		for i := range fields {
			indexes = append(indexes, i)
		}
	}
	for _, name := range names {
		index := schema.FindField(fields, name)
		if index < 0 {
			index = schema.FindField(fields, schema.ShortenName(name))
		}
		if index < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, name).
				WithDetail("The columns are %s.", strings.Join(schema.ListNames(fields), ", "))
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}

// assignTargetTypes gives each field the type of the target column of its name, and returns those types.
// Without target columns it returns nil.
func (r relationRequest) assignTargetTypes(fields []column.Field) (targets []column.Type, err error) {
	if r.targetColumns == nil {
		return nil, nil
	}
	for i, f := range fields {
		index := schema.FindField(r.targetColumns, f.Name)
		if index < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `the table has no column "%s"`, f.Name).
				WithDetail("Its columns are %s.", strings.Join(schema.ListNames(r.targetColumns), ", ")).WithWhere(`file "%s"`, r.Inputs[0].Path)
		}
		fields[i].Type = r.targetColumns[index].Type
		targets = append(targets, fields[i].Type)
	}
	return targets, nil
}

// alignColumns returns the index in p of each of first's columns.
func alignColumns(p, first filescan.FileReader, compareTypes bool) ([]int, error) {
	mismatchError := formaterr.NewBadFormat(`files "%s" and "%s" have different columns`, first.Input.Path, p.Input.Path).
		WithHint("Read them one by one, and combine the results with UNION ALL.")
	if len(p.Fields) != len(first.Fields) {
		return nil, mismatchError.WithDetail("They have %d and %d.", len(first.Fields), len(p.Fields))
	}
	indexes := make([]int, len(first.Fields))
	for i, f := range first.Fields {
		matches := func(other column.Field) bool { return other.Name == f.Name && (other.Type == f.Type || !compareTypes) }
		if indexes[i] = i; !matches(p.Fields[i]) {
			indexes[i] = slices.IndexFunc(p.Fields, matches)
		}
		if indexes[i] < 0 {
			return nil, mismatchError.WithDetail(`Only the first has "%s" of type %s.`, f.Name, f.Type)
		}
	}
	return indexes, nil
}
