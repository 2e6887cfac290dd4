package gpu_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gsqld/gsqld/exec/gpu"
)

var smallDevice = gpu.Config{MemoryLimit: 4 << 20}

// createLarge makes a table of about 13 MB on the device.
const createLarge = `SET gsql.engine = cpu; CREATE TABLE large AS SELECT i, i * 10000019::bigint AS sparse, nullif(i % 5, 0) AS fifth,
	'w' || i % 7 AS word, nullif('a rather long comment ' || i % 70000, 'a rather long comment 7') AS comment
	FROM generate_series(1, 300000) i; SET gsql.engine = gpu`

// expectAsOnCPU compares a query's answers, and checks that the GPU used the given strategy.
func (c *client) expectAsOnCPU(query, strategy string) {
	c.Helper()
	expected := c.exec("SET gsql.engine = cpu; " + query)
	c.expect("SET gsql.engine = gpu; "+query, expected)
	if plan := c.exec("EXPLAIN ANALYZE " + query); !strings.Contains(plan, strategy) {
		c.Errorf("%s did not use %q: %s", query, strategy, plan)
	}
}

func TestColumnsAreEvictedUnderTheLimit(t *testing.T) {
	onEachDevice(t, gpu.Config{MemoryLimit: 8 << 20}, func(c *client) {
		for i := range 4 {
			c.exec(fmt.Sprintf(`CREATE TABLE t%d AS SELECT i * 10000000000 AS v FROM generate_series(1, 300000) i`, i))
		}
		for i := range 8 {
			c.expect(fmt.Sprintf(`SELECT max(v) FROM t%d`, i%4), "3000000000000000")
		}
		if resident := len(c.engine.Resident()); resident != 3 {
			c.Errorf("%d columns are resident, where three fit", resident)
		}
	})
}

func TestLargeTableIsStreamed(t *testing.T) {
	onEachDevice(t, smallDevice, func(c *client) {
		c.exec(createLarge + `; DELETE FROM large WHERE i % 1000 = 1`)
		for _, query := range []string{
			`SELECT word, count(fifth), sum(sparse), sum(i), min(comment), max(comment) FROM large GROUP BY 1 ORDER BY 1`,
			`SELECT i, comment FROM large WHERE i % 9973 = 7`,
			`SELECT comment, count(*) FROM large WHERE i % 70000 < 20 GROUP BY 1 ORDER BY 1`,
			`SELECT comment FROM large WHERE comment LIKE '%6999_' LIMIT 3 OFFSET 25`,
			`SELECT a.i, b.i FROM large a JOIN large b USING (comment) WHERE a.i < 10 ORDER BY 1, 2`,
		} {
			c.expectAsOnCPU(query, "streamed scan")
		}
	})
}

func TestLargeAggregateIsPartitioned(t *testing.T) {
	onEachDevice(t, smallDevice, func(c *client) {
		c.exec(createLarge)
		for _, keys := range []string{`sparse % 100003, fifth = 1`, `i % 20011 * 0.5::float8, word = 'w1'`} {
			c.expectAsOnCPU(`SELECT count(*), sum(n), max(n), sum(last) FROM (
				SELECT count(*)::int AS n, max(fifth) AS last FROM large WHERE i <= 100000 GROUP BY `+keys+`) s`, "partitioned aggregate")
		}
	})
}

func TestLargeJoinIsPartitioned(t *testing.T) {
	onEachDevice(t, smallDevice, func(c *client) {
		c.exec(createLarge)
		const on = ` large b ON a.sparse + 10000019 * a.fifth = b.sparse`
		for _, query := range []string{
			`SELECT count(*), sum(a.i - b.i), max(b.word) FROM large a JOIN` + on,
			`SELECT count(*), count(a.i), count(b.i), sum(a.i - b.i) FROM large a FULL JOIN` + on,
			`SELECT a.i, b.i FROM large a LEFT JOIN` + on + ` WHERE (a.i + coalesce(b.i, 0)) % 50021 = 0 ORDER BY 1`,
			`SELECT count(*), sum(i) FROM large a WHERE NOT EXISTS (SELECT FROM large b WHERE b.sparse = a.sparse * 2 AND b.i <> a.i + 6)`,
		} {
			c.expectAsOnCPU(query, "partitioned join")
		}
	})
}

func TestAutoFallsBackToCPUWhenOutOfMemory(t *testing.T) {
	onEachDevice(t, smallDevice, func(c *client) {
		c.exec(createLarge + `; CREATE TABLE small AS SELECT i FROM generate_series(0, 6) i`)
		const query = `SELECT a.i, n FROM large a JOIN (SELECT fifth, count(*) AS n FROM large GROUP BY 1) s USING (fifth)
			JOIN small ON small.i = a.i % 7 ORDER BY sparse DESC OFFSET 239998`
		c.expectError(query, "53200")
		c.expect(`SET gsql.engine = auto; `+query, "2|60000 1|60000")
		if plan := c.exec(`EXPLAIN ANALYZE ` + query); !strings.Contains(plan, "on GPU") || !strings.Contains(plan, "the GPU's memory is too small") {
			c.Errorf("the plan does not say what ran where: %s", plan)
		}
	})
}

func TestUnderestimatedQueriesRetryWithExclusiveAdmission(t *testing.T) {
	onEachDevice(t, smallDevice, func(c *client) {
		c.exec(createLarge)
		var clients sync.WaitGroup
		for range 8 {
			c := c.newConnection()
			// Each needs over half of the limit, and no estimate says so.
			clients.Go(func() { c.expect(`SELECT i FROM large WHERE i % 6 + 1 = 1 ORDER BY sparse DESC OFFSET 49999`, "6") })
		}
		clients.Wait()
	})
}

func TestIdleMemoryIsFreed(t *testing.T) {
	onEachDevice(t, gpu.Config{IdleTime: time.Millisecond}, func(c *client) {
		c.exec(createNumbers)
		c.expect(`SELECT i FROM t ORDER BY word DESC, i LIMIT 1`, "6")
		c.exec(`DROP TABLE t`)
		for deadline := time.Now().Add(time.Minute); c.engine.Memory().Held > 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				c.Fatalf("the engine still holds %+v", c.engine.Memory())
			}
		}
	})
}
