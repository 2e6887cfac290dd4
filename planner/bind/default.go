package bind

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// defaultClause is the clause name of a column's default.
const defaultClause = "DEFAULT expressions"

// CheckDefault validates the default of a new column that has one.
func CheckDefault(env Env, definition sql.ColumnDef) (err error) {
	defer sqlerr.Catch(&err)
	env.Stored = true
	b := newStatement(env, nil).newQueryBinder().newExprBinder(defaultClause)
	b.bindColumnValue(catalog.Column{Field: definition.Field}, definition.Default)
	if b.stmt.queryCount > 0 {
		return binderr.At(binderr.StartOf(definition.Default), sqlerr.FeatureNotSupported, "cannot use subquery in DEFAULT expression")
	}
	return nil
}

// Defaults binds a query that returns the defaults of columns, rowCount times.
func Defaults(env Env, columns []catalog.Column, rowCount int64) (_ *Result, err error) {
	defer sqlerr.Catch(&err)
	b := newStatement(env, nil).newQueryBinder().newExprBinder("")
	outputs := sliceutil.Map(columns, func(c catalog.Column) build.Output { return build.Output{Name: c.Name, Value: b.bindDefault(c)} })
	rows := &logical.Series{Count: rowCount, Index: b.builder.Plan.NewBigintColumn("row")}
	return b.stmt.buildResult(build.Relation{Root: b.builder.ProjectHoisted(rows), Outputs: outputs}), nil
}
