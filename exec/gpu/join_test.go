package gpu_test

import (
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
)

// The spacing of the keys determines the join strategy. Each one is tested with duplicates, NULLs and absent keys.
func TestJoinStrategiesMatchCPU(t *testing.T) {
	const query = `SELECT count(*), count(b.i), sum(p.i * b.i) FROM probe p LEFT JOIN build b USING (k)`
	onEachDevice(t, gpu.Config{}, func(c *client) {
		for spacing, strategy := range map[string]string{"3": "direct-address join", "90001": "ranked-bitmap join", "9000000001": "hash join"} {
			key := `nullif(i / 2, 7) / 4 * ` + spacing + `::bigint + nullif(i / 2, 7) % 4 - 500 AS k`
			c.exec(`DROP TABLE IF EXISTS build, probe;
				CREATE TABLE build AS SELECT i, ` + key + ` FROM generate_series(1, 6000) i WHERE i % 5 > 0;
				CREATE TABLE probe AS SELECT i, ` + key + ` FROM generate_series(-100, 30000, 3) i`)
			expected := c.exec(`SET gsql.engine = cpu; ` + query)
			c.expect(`SET gsql.engine = gpu; `+query, expected)
			if plan := c.exec(`EXPLAIN ANALYZE ` + query); !strings.Contains(plan, strategy) {
				c.Errorf("no %s in %s", strategy, plan)
			}
		}
	})
}
