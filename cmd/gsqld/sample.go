package main

import (
	"context"
	_ "embed"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

//go:embed sample.sql
var sampleSQL string

const sampleTables = "customers, products and orders"

// loadSample creates the sample tables in one transaction. It does nothing if one of them exists, as after a
// restart.
func loadSample(ctx context.Context, db *session.Database) error {
	s, err := db.Connect(session.BootstrapSuperuser, session.DatabaseName, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.Run(ctx, sampleSQL, session.NoClient{}); err != nil && sqlerr.From(err).Code != sqlerr.DuplicateTable {
		return err
	}
	return nil
}
