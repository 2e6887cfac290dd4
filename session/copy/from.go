package copy

import (
	"context"
	"io"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/session/dml"
	"github.com/gsqld/gsqld/session/privileges"
)

func (s *statement) copyFrom(ctx context.Context) (rowCount int64, err error) {
	table, columnNames, err := s.resolveTable()
	if err != nil {
		return 0, err
	}
	if err := s.Planner.Checker.Check(auth.RequirePrivilege(privileges.ObjectOf(table), rbac.Insert)); err != nil {
		return 0, err
	}
	loader, err := format.NewLoader(table, columnNames, s.options, s.Planner.Env.Functions)
	if err != nil {
		return 0, err
	}
	budget := s.Planner.Runtime.Memory
	loader.Budget, ctx = budget, buffer.NewContext(ctx, budget)
	defer s.Planner.Runtime.Backend.TrackCopy(s.progress)()
	produce := func(emit column.Emit) error {
		emit = s.countRows(dml.CompleteRows(ctx, s.Planner, table, columnNames, emit))
		if !s.tree.Client {
			return loader.ReadFiles(ctx, s.ImportDir, s.tree.File, &s.progress.Bytes, emit)
		}
		in, err := s.Client.CopyIn(!s.options.Format.IsTextual(), loader.Columns())
		if err != nil {
			return err
		}
		return loader.Read(ctx, clientReader{in, budget.Admission(), &s.progress.Bytes}, emit)
	}
	err = buffer.RunLoad(ctx, budget, func() (err error) {
		rowCount, err = s.Store.Append(ctx, table, produce)
		return err
	})
	return rowCount, s.Errors.FilterWriteError(s.Planner.Checker, table, err)
}

// clientReader counts the bytes of COPY FROM STDIN. It also tells admission when the COPY is blocked on its
// client, so that other statements do not wait indefinitely for its memory.
type clientReader struct {
	in        io.Reader
	admission *buffer.Admission
	progress  *files.Progress
}

func (r clientReader) Read(p []byte) (n int, err error) {
	err = r.admission.Deliver(func() (err error) {
		n, err = r.in.Read(p)
		return err
	})
	r.progress.Bytes.Add(int64(n))
	return n, err
}
