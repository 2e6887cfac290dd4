package session_test

import (
	"testing"

	"github.com/gsqld/gsqld/session"
)

// Small batches make the deduplication hash table grow. The recursion then revisits rows inserted before that.
func TestLargeRecursionDeduplicatesRows(t *testing.T) {
	db := newDatabase(t, session.Config{BatchRows: 4})
	const walk = `WITH RECURSIVE r(n, s) AS (SELECT n, NULL::text FROM generate_series(0, 99) AS n ` +
		`UNION SELECT (n + d) % 10000, CASE WHEN (n + d) % 10000 > 99 THEN 'far' END FROM r, (VALUES (100), (200)) AS step(d)) `
	connect(t, db).expect(walk + "SELECT count(*), count(DISTINCT n), count(s) FROM r => 10000|10000|9900")
	if used := db.Monitor().CollectMetrics().HostUsed; used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
}
