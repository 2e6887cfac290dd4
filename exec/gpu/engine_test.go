package gpu_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
)

const createNumbers = `CREATE TABLE t AS SELECT i, i % 10 AS digit, 'w' || i % 7 AS word FROM generate_series(1, 5000) i`

func TestConstantsAreArguments(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(createNumbers)
		const query = `SELECT count(*), max(word || '%s') FROM t WHERE i > %d`
		c.expect(fmt.Sprintf(query, "zebra", 1000), "4000|w6zebra")
		compiles := c.compiles.Load()
		c.expect(fmt.Sprintf(query, `"); zebra\`, 2000), `3000|w6"); zebra\`)
		if extra := c.compiles.Load() - compiles; compiles == 0 || extra != 0 {
			c.Errorf("compiled %d kernels, then %d more for other literals", compiles, extra)
		}
	})
}

func TestSimilarSizesShareAKernel(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(createNumbers)
		const groups = `SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM t GROUP BY i %% %s) s`
		const list = `SELECT count(*) FROM t WHERE i IN (%s)`
		for _, test := range []struct{ query, first, firstAnswer, second, secondAnswer string }{
			{groups, "13", "13|5000", "16", "16|5000"},
			{groups, "1600", "1600|5000", "2048", "2048|5000"},
			{list, "1, 3, 5, 7, 9000", "4", "1, 3, 5, 7, 9, 11, 13, 15", "8"},
		} {
			c.expect(fmt.Sprintf(test.query, test.first), test.firstAnswer)
			compiles := c.compiles.Load()
			c.expect(fmt.Sprintf(test.query, test.second), test.secondAnswer)
			if extra := c.compiles.Load() - compiles; extra != 0 {
				c.Errorf("%s after %s compiled %d kernels", test.second, test.first, extra)
			}
		}
	})
}

func TestKernelCachePersistsAcrossEngines(t *testing.T) {
	cacheDirectory := t.TempDir()
	for run := range 2 {
		onEachDevice(t, gpu.Config{CacheDir: cacheDirectory}, func(c *client) {
			c.exec(createNumbers)
			c.expect(`SELECT sum(i) FROM t`, "12502500")
			if first := run == 0; first != (c.compiles.Load() > 0) {
				c.Errorf("run %d compiled %d kernels", run, c.compiles.Load())
			}
		})
	}
}

func TestAppendUploadsOnlyItsChunk(t *testing.T) {
	onEachDevice(t, gpu.Config{ChunkRows: 1024}, func(c *client) {
		c.exec(`CREATE TABLE big AS SELECT i, 'w' || i % 7 AS word FROM generate_series(1, 300000) i`)
		c.exec(`INSERT INTO big VALUES (0, 'w0')`)
		const query = `SELECT sum(i), min(word) FROM big`
		c.expect(query, "45000150000|w0")
		before := c.uploadedBytes.Load()
		c.exec(`INSERT INTO big VALUES (5, 'a new word')`)
		c.expect(query, "45000150005|a new word")
		if bytes := c.uploadedBytes.Load() - before; bytes > 300000 {
			c.Errorf("a row's append uploaded %d bytes", bytes)
		}
		c.exec(`INSERT INTO big VALUES (NULL, NULL), (2000000000, 'w1')`)
		c.expect(query, "47000150005|a new word")
	})
}

func TestDeleteUploadsOnlyItsSegmentsMask(t *testing.T) {
	onEachDevice(t, gpu.Config{ChunkRows: 1024}, func(c *client) {
		c.exec(`CREATE TABLE big AS SELECT i FROM generate_series(1, 600000) i; DELETE FROM big WHERE i = 1`)
		c.expect(`SELECT sum(i) FROM big`, "180000299999")
		before := c.uploadedBytes.Load()
		c.exec(`DELETE FROM big WHERE i = 300000`)
		c.expect(`SELECT sum(i) FROM big`, "179999999999")
		if bytes := c.uploadedBytes.Load() - before; bytes > 200000 {
			c.Errorf("a row's deletion uploaded %d bytes", bytes)
		}
	})
}

func TestEachSnapshotReadsItsOwnColumnVersion(t *testing.T) {
	onEachDevice(t, gpu.Config{ChunkRows: 256}, func(c *client) {
		c.exec(createNumbers)
		old := c.newConnection()
		old.expect(`BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT max(word), count(i) FROM t`, "w6|5000")
		c.exec(`INSERT INTO t SELECT 1000000 + i, 0, 'x' || i FROM generate_series(1, 40000) i`)
		c.expect(`SELECT max(word), count(i) FROM t`, "x9999|45000")
		old.expect(`SELECT max(word), count(i) FROM t`, "w6|5000")
	})
}

func TestFullBuffersGrow(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(createNumbers)
		// No estimate sees how many rows, groups and bytes these make.
		c.expect(`SELECT count(*), sum(n) FROM (SELECT i * 1000003::bigint + j, count(*) AS n
			FROM t, generate_series(1, digit * 20) j GROUP BY 1) s`, "450000|450000")
		c.expect(`SELECT i, j FROM t, generate_series(1, digit * 20) j ORDER BY j DESC, i DESC LIMIT 1`, "4999|180")
		c.expect(`SELECT sum(length(long)) FROM (SELECT DISTINCT repeat(word, 1000) || i AS long FROM t) s`, "10018893")
	})
}

func TestCancelStopsAKernel(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT i FROM generate_series(1, 100000) i`)
		const endless = `SELECT count(*) FROM t a, t b, t c WHERE a.i + b.i + c.i < 0`
		for c.launches.Store(0); c.launches.Load() == 0 && !c.Failed(); {
			c.expectError(`SET statement_timeout = 500; `+endless, "57014")
		}
		c.expect(`SELECT count(i) FROM t`, "100000")
	})
}

func TestConcurrentQueries(t *testing.T) {
	onEachDevice(t, gpu.Config{ChunkRows: 1024}, func(c *client) {
		c.exec(createNumbers)
		var clients sync.WaitGroup
		for digit := range 10 {
			c := c.newConnection()
			clients.Go(func() {
				for range 10 {
					c.expect(fmt.Sprintf(`SELECT count(*), count(DISTINCT a.word), max(b.digit) FROM t a JOIN t b USING (i) WHERE a.digit = %d`, digit),
						fmt.Sprint("500|7|", digit))
				}
			})
		}
		clients.Wait()
	})
}

// Some pieces of this result are too wide to be formatted ahead whole.
func TestWideRowsAreAllDelivered(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT i FROM generate_series(1, 12345) i`)
		var expected []string
		for i := 1; i <= 12345; i++ {
			expected = append(expected, fmt.Sprintf("%d|%s", i, strings.Repeat("x", i/40)))
		}
		if c.exec(`SELECT i, repeat('x', i / 40) FROM t`) != strings.Join(expected, " ") {
			c.Error("the rows are not those of the table, in its order")
		}
	})
}

func TestFilteredRowsKeepTheirOrder(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT i FROM generate_series(1, 400000) i`)
		var expected []string
		for i := 3; i <= 400000; i += 3 {
			expected = append(expected, fmt.Sprintf("%d|n%[1]d", i))
		}
		if c.exec(`SELECT i, 'n' || i FROM t WHERE i % 3 = 0`) != strings.Join(expected, " ") {
			c.Error("the rows are not those of the table, in its order")
		}
	})
}
