package session

import (
	"context"

	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Summary is what a protocol may need to know of a query string before it runs it.
type Summary struct {
	// ResultCount is the number of statements that return rows.
	ResultCount int
	// IsSingleQuery is set if the text is one query, so that stopping it early skips no other statement.
	IsSingleQuery bool
}

// Summarize parses text. After a syntax error the summary is empty, and running the text reports the error.
// Summarize itself fails only if it is canceled or runs out of memory.
func (s *Session) Summarize(ctx context.Context, text string) (summary Summary, _ error) {
	defer s.parser.reservation.Release()
	defer s.canceler.beginStatement(ctx)()
	trees, err := s.parser.parse(text)
	if err != nil && (s.canceler.running.Err() != nil || sqlerr.From(err).Code == sqlerr.OutOfMemory) {
		return summary, s.canceler.resolveCause(err)
	}
	for _, tree := range trees {
		if returnsRows(tree) {
			summary.ResultCount++
		}
		_, isQuery := tree.(*sql.Query)
		summary.IsSingleQuery = isQuery && len(trees) == 1
	}
	return summary, nil
}
