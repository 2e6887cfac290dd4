package sqltest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

var (
	differentialSeed  = flag.Uint64("seed", 1, "the seed of the differential tests")
	differentialCases = flag.Int("cases", 3000, "the number of cases in each differential test")
)

// comparison runs generated queries on gsqld and on PostgreSQL 15.
type comparison struct {
	*rand.Rand
	t                                       *testing.T
	gsqld, postgreSQL                       *pgconn.PgConn
	queryCount, successCount, mismatchCount int
}

func newComparison(t *testing.T) *comparison {
	c := &comparison{
		Rand: rand.New(rand.NewPCG(*differentialSeed, 0)), t: t,
		gsqld:      connect(t, testserver.Start(t, session.Config{})),
		postgreSQL: connect(t, testserver.PostgreSQL(t)+" dbname=postgres"),
	}
	t.Cleanup(func() {
		if c.successCount < c.queryCount/20 {
			t.Errorf("only %d of %d generated queries are valid", c.successCount, c.queryCount)
		}
	})
	return c
}

// pick returns one of the choices, which are separated by two spaces.
func (c *comparison) pick(choices string) string { return c.pickOne(strings.Split(choices, "  ")...) }

func (c *comparison) pickOne(choices ...string) string { return choices[c.IntN(len(choices))] }

// concatenate joins up to maxCount results of generate.
func (c *comparison) concatenate(maxCount int, generate func() string) (s string) {
	for range c.IntN(maxCount + 1) {
		s += generate()
	}
	return s
}

// getResult returns the rows of query, or its SQLSTATE.
func (c *comparison) getResult(conn *pgconn.PgConn, query string) string {
	results, err := conn.Exec(c.t.Context(), query).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	} else if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	var text strings.Builder
	for _, row := range results[len(results)-1].Rows {
		for _, value := range row {
			if value == nil {
				text.WriteString("NULL")
			}
			fmt.Fprintf(&text, "%q ", value)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// compareQuery fails the test if the results differ, unless gsqld's is one of allowedCodes.
func (c *comparison) compareQuery(query string, allowedCodes ...string) {
	actual, expected := c.getResult(c.gsqld, query), c.getResult(c.postgreSQL, query)
	if c.queryCount++; strings.HasSuffix(actual, "\n") { // A row ends with a newline, and a SQLSTATE does not.
		c.successCount++
	}
	if actual == expected || slices.Contains(allowedCodes, actual) {
		return
	}
	c.t.Errorf("%s\nactual:   %s\nexpected: %s", query, actual, expected)
	if c.mismatchCount++; c.mismatchCount == 30 {
		c.t.FailNow()
	}
}
