package session_test

import (
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

func TestLikeKernelSearchesInChunksAndIsCancelable(t *testing.T) {
	engine := testserver.HostEngine(t, hostdevice.Open, gpu.Config{ChunkRows: 256})
	u := connect(t, newDatabase(t, session.Config{GPU: engine}))
	const matching = "SELECT count(*) FILTER (WHERE s LIKE p), count(*) FILTER (WHERE upper(s) ILIKE p) FROM t"
	// The pattern is at each offset around the ends of the first two chunks, after characters of two bytes.
	u.run(`CREATE TABLE t AS SELECT repeat('x', n % 2) || repeat('é', n / 2) || 'the piece is longer than 16 bytes ✓.' AS s, p
		FROM (SELECT generate_series(8160, 8220) UNION ALL SELECT generate_series(16350, 16410)) AS offsets (n),
		(VALUES ('%the piece is longer than 16 bytes _.'), ('%✓%'), ('%the piece is longer than 16 bits%')) AS patterns (p)`)
	u.expect("SET gsql.engine = gpu; " + matching + " => SET; 244|244")
	// This would run for hours. Its kernel is compiled by then.
	u.run("SET gsql.engine = cpu; UPDATE t SET s = repeat('a', 10000000), p = '%' || repeat('a_', 100000) || 'b' WHERE length(s) = 4116 AND p = '%✓%'")
	u.expect("SET gsql.engine = gpu; SET statement_timeout = 700; " + matching + " => SET; SET; ERROR 57014")
}
