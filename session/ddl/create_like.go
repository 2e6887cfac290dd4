package ddl

import (
	"context"
	"slices"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/pgcatalog"
	"github.com/gsqld/gsqld/session/privileges"
	"github.com/gsqld/gsqld/sql"
)

// likeSource is a resolved LIKE clause.
type likeSource struct {
	sql.Like
	// table has only a name and columns, unless the source is a stored table.
	table *catalog.Table
	// offset is the index of its first column in the new table.
	offset int
}

// expandLikeClauses inserts the columns of each LIKE clause among the defined columns.
func expandLikeClauses(p *plan, columns []catalog.Column, likes []sql.Like) (_ []catalog.Column, sources []likeSource, _ error) {
	definedCount := len(columns)
	for _, like := range likes {
		table, err := resolveLikeTable(p, like.Source)
		if err != nil {
			return nil, nil, err
		}
		source := likeSource{Like: like, table: table, offset: like.After + len(columns) - definedCount}
		copied, err := source.copyColumns()
		if err != nil {
			return nil, nil, err
		}
		columns, sources = slices.Insert(columns, source.offset, copied...), append(sources, source)
	}
	return columns, sources, nil
}

// resolveLikeTable finds the source of a LIKE clause, and requires SELECT on it unless it is a system relation.
func resolveLikeTable(p *plan, name sql.Name) (*catalog.Table, error) {
	switch relation, err := p.planner.FindRelation(name); relation := relation.(type) {
	case *catalog.Table:
		p.require(auth.RequirePrivilege(privileges.ObjectOf(relation), rbac.Select))
		return relation, nil
	case *catalog.View:
		p.require(auth.RequirePrivilege(privileges.ObjectOf(relation), rbac.Select))
		return &catalog.Table{Schema: relation.Schema, Name: relation.Name, Columns: toColumns(relation.Fields)}, nil
	case *catalog.VirtualTable:
		return &catalog.Table{Schema: pgcatalog.SystemSchema, Name: relation.Name, Columns: toColumns(renameFields(relation.Fields, nil))}, nil
	default:
		return nil, err
	}
}

func (s likeSource) copyColumns() ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(s.table.Columns))
	for i, c := range s.table.Columns {
		columns[i] = catalog.Column{Field: c.Field, NotNull: c.NotNull}
		switch {
		case c.Sequence == nil && s.Defaults:
			columns[i] = c
		case c.Sequence == nil:
		case c.Sequence.Identity && s.Identity:
			columns[i].Sequence = c.Sequence.CloneRestarted(c.Sequence.Start)
			columns[i].Sequence.Name = ""
		case !c.Sequence.Identity && s.Defaults:
			return nil, sqlerr.Unsupported(`sharing the sequence of the serial column "%s" with another table`, c.Name).
				WithHint("Add EXCLUDING DEFAULTS, or use an identity column.").At(s.Source.Pos)
		}
	}
	return columns, nil
}

// copyLikeOptions copies the comments, constraints and indexes that the clause includes to the new table.
func copyLikeOptions(ctx context.Context, e *executor, name catalog.Name, source likeSource) error {
	for i := 0; source.Comments && i < len(source.table.Columns); i++ {
		columnName := source.table.Columns[i].Name
		from := catalog.ObjectAddress{Schema: source.table.Schema, Relation: source.table.Name, Column: columnName}
		if comment := e.store.Snapshot().Comment(from); comment != "" {
			to := catalog.ObjectAddress{Schema: name.Schema, Relation: name.Name, Column: columnName}
			if err := e.store.SetComment(to, comment); err != nil {
				return err
			}
		}
	}
	return e.redefine(ctx, name, func(table *catalog.Table) error {
		if source.Checks {
			for _, check := range source.table.Checks {
				check.Columns = source.shiftIndexes(check.Columns)
				table.Checks = append(table.Checks, check)
			}
		}
		if source.Indexes {
			for _, key := range source.table.Keys {
				key.Name, key.Columns = "", source.shiftIndexes(key.Columns)
				table.Keys = append(table.Keys, key)
			}
			for _, index := range source.table.Indexes {
				table.Indexes = append(table.Indexes, catalog.Index{Columns: source.shiftIndexes(index.Columns)})
			}
		}
		return nil
	})
}

// shiftIndexes converts column indexes of the source to those of the new table.
func (s likeSource) shiftIndexes(indexes []int) []int {
	shifted := slices.Clone(indexes)
	for i := range shifted {
		shifted[i] += s.offset
	}
	return shifted
}
