package session_test

import (
	"testing"

	"github.com/gsqld/gsqld/session"
)

// BenchmarkStatementOverhead measures the fixed cost of a statement, from parsing to commit.
func BenchmarkStatementOverhead(b *testing.B) {
	s, err := newDatabase(b, session.Config{}).Connect(session.BootstrapSuperuser, session.DatabaseName, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	if err := s.Run(b.Context(), "CREATE TABLE t AS SELECT 1 AS n", session.NoClient{}); err != nil {
		b.Fatal(err)
	}
	for _, text := range []string{"SELECT 1", "SELECT n FROM t"} {
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := s.Run(b.Context(), text, session.NoClient{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
