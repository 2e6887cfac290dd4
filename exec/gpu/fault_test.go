package gpu_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

// failEachCall runs a query once for each call to the device that it makes, failing that call.
func (c *client) failEachCall(query, expected string) {
	for call := int64(1); ; call++ {
		c.failIn.Store(call)
		got, err := c.query(query)
		noFaultInjected := c.failIn.Swap(0) > 0
		// A kernel that was compiled in case it is needed may fail unnoticed.
		if err == nil && got != expected || err != nil && (noFaultInjected || !strings.Contains(err.Error(), errInjected.Error())) {
			c.Fatalf("failing call %d gave %q, %v", call, got, err)
		}
		if err := c.engine.Trim(); err != nil || c.engine.Memory().Held != 0 {
			c.Fatalf("failing call %d left %+v, %v", call, c.engine.Memory(), err)
		}
		if noFaultInjected {
			if call < 20 {
				c.Errorf("%s made only %d calls", query, call)
			}
			return
		}
	}
}

func TestEveryDeviceCallMayFail(t *testing.T) {
	onEachDevice(t, gpu.Config{ChunkRows: 2048}, func(c *client) {
		c.exec(createNumbers)
		c.failEachCall(`SELECT a.word || '!', count(*) FROM t a JOIN t b ON a.i = b.digit GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 2`, "w1!|1000 w2!|1000")
	})
}

func TestEveryCallOfAStreamedScanMayFail(t *testing.T) {
	onEachDevice(t, gpu.Config{MemoryLimit: 256 << 10, ChunkRows: 4096}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT i * 10000000000 AS v FROM generate_series(1, 40000) i`)
		c.expectAsOnCPU(`SELECT max(v) FROM t`, "streamed scan")
		c.failEachCall(`SELECT max(v) FROM t`, "400000000000000")
	})
}

// trapping makes the kernels that read a float trap.
type trapping struct{ device.Device }

func (t trapping) Compile(library, source string) ([]byte, error) {
	const start = "KERNEL(Args, a) {"
	if head, body, _ := strings.Cut(source, start); strings.Contains(body, "double") {
		source = head + start + "__trap();" + body
	}
	return t.Device.Compile(library, source)
}

// A trap ends CUDA for the whole process, so the test runs in one of its own.
func TestAfterATrapOnTheGPUTheCPUAnswers(t *testing.T) {
	const inChild = "GSQL_TEST_TRAP"
	dev, err := cuda.Open(0)
	if err != nil {
		t.Skipf("no GPU: %v", err)
	}
	if os.Getenv(inChild) == "" {
		defer dev.Close()
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	engine, err := gpu.New(trapping{dev}, gpu.Config{})
	if err != nil {
		t.Fatal(err)
	}
	c := client{T: t, url: testserver.Start(t, session.Config{GPU: engine})}.newConnection()
	other := c.newConnection()
	c.exec(`CREATE TABLE t AS SELECT i FROM generate_series(1, 200000) i`)
	c.expect(`SELECT sum(i) FROM t`, "20000100000")
	c.expectError(`SELECT sum(i::float8) FROM t`, "XX000")
	other.expectError(`SELECT sum(i) FROM t`, "0A000")
	other.expect(`SET gsql.engine = auto; SELECT sum(i) FROM t`, "20000100000")
	if plan, cause := other.exec(`EXPLAIN SELECT sum(i) FROM t`), context.Cause(engine.Alive()); cause == nil || !strings.Contains(plan, cause.Error()) {
		c.Errorf("the plan does not name the cause %v: %s", cause, plan)
	}
}
