package copy

import (
	"context"
	"io"

	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/session/query"
	"github.com/gsqld/gsqld/sql"
)

func (s *statement) copyTo(ctx context.Context) (int64, error) {
	source, err := s.planSource()
	if err != nil {
		return 0, err
	}
	defer s.Planner.Runtime.Backend.TrackCopy(s.progress)()
	s.options.Reservation = s.Planner.Runtime.Memory.NewReservation()
	defer s.options.Reservation.Release()
	write := func(out io.Writer) error {
		writer, err := format.NewWriter(ctx, source.Fields, s.options, s.Planner.Env.Functions.Zone, func(data []byte) error {
			s.progress.Bytes.Bytes.Add(int64(len(data)))
			_, err := out.Write(data)
			return err
		})
		if err != nil {
			return err
		}
		if err := source.Run(ctx, s.countRows(writer.Write)); err != nil {
			return err
		}
		return writer.Close()
	}
	if !s.tree.Client {
		err := format.WriteFile(s.ImportDir, s.tree.File, s.options.Format, write)
		return s.progress.Rows.Load(), err
	}
	out, err := s.Client.CopyOut(!s.options.Format.IsTextual(), len(source.Fields))
	if err != nil {
		return 0, err
	}
	if err := write(out); err != nil {
		return 0, err
	}
	return s.progress.Rows.Load(), out.Close()
}

// planSource plans the statement's query, or a SELECT of its table's columns.
func (s *statement) planSource() (*query.Query, error) {
	if s.tree.Query != nil {
		return s.Planner.BindAndPlan(s.tree.Query, nil)
	}
	_, columnNames, err := s.resolveTable()
	if err != nil {
		return nil, err
	}
	body := &sql.Select{From: []sql.From{&sql.TableRef{Name: s.tree.Table}}}
	for _, name := range columnNames {
		body.Targets = append(body.Targets, sql.Target{Expr: &sql.ColumnRef{Name: name}})
	}
	if len(columnNames) == 0 {
		body.Targets = []sql.Target{{Expr: &sql.ColumnRef{Star: true}}}
	}
	return s.Planner.BindAndPlan(&sql.Query{Body: body}, nil)
}
