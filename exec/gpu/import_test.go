package gpu_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/device"
)

// lenderVariable names the file that TestImport, run as a second process, puts on the GPU.
const lenderVariable = "GSQL_TEST_LEND"

// share returns the handle of a copy of data on a device, which lasts until the test ends.
func share(t *testing.T, dev device.Device, data []byte) []byte {
	ptr, allocErr := dev.Alloc(int64(len(data)))
	stream, streamErr := dev.NewStream()
	if err := errors.Join(allocErr, streamErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Free(ptr) })
	handle, err := dev.GetIPCHandle(ptr)
	if err := errors.Join(err, stream.Upload(ptr, data), stream.Wait(), stream.Close()); err != nil {
		t.Fatal(err)
	}
	return handle
}

// lend is share from a second process, since CUDA opens no handle in the process that made it.
func (c *client) lend(data []byte) []byte {
	if c.Info().Target == "host" {
		return share(c.T, c.Device, data)
	}
	path := c.TempDir() + "/allocation"
	lender := exec.Command(os.Args[0], "-test.run=^TestImport$")
	lender.Env, lender.Stderr = append(os.Environ(), lenderVariable+"="+path), os.Stderr
	input, inputErr := lender.StdinPipe()
	output, outputErr := lender.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, os.WriteFile(path, data, 0o600), lender.Start()); err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { _, _ = input.Close(), lender.Wait() })
	var handle []byte
	if _, err := fmt.Fscanf(output, "%x\n", &handle); err != nil {
		rest, _ := io.ReadAll(output)
		c.Fatalf("the lender gave no handle: %v\n%s", err, rest)
	}
	return handle
}

func runAsLender(t *testing.T, path string) {
	data, readErr := os.ReadFile(path)
	dev, err := cuda.Open(0)
	if err := errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	fmt.Printf("%x\n", share(t, dev, data))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestImport(t *testing.T) {
	if path := os.Getenv(lenderVariable); path != "" {
		runAsLender(t, path)
		return
	}
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT n, nullif(n % 5, 0) > 2 AS b, nullif(n % 7, 0)::text AS s FROM generate_series(1, 40000) n`)
		e := c.exportBy("gsql_export_gpu", `TABLE t`)
		handle := c.lend(e.allocation)
		from := func(handle []byte, size, rows int, layout []byte) string {
			return fmt.Sprintf(`SELECT * FROM gsql_import_gpu('\x%x', %d, %d, '\x%x', '%s')`, handle, size, rows, e.schema, layout)
		}
		size := len(e.allocation)
		c.exec(`CREATE TABLE back AS ` + from(handle, size, e.rows, e.layout))
		c.expect(`SELECT count(*) FROM t JOIN back ON t.n = back.n AND t.b IS NOT DISTINCT FROM back.b AND t.s IS NOT DISTINCT FROM back.s`, "40000")

		c.exec(`SET gsql.engine = cpu`)
		c.expect(from(nil, 0, 0, []byte(`[{}, {}, {}]`)), "")
		c.expectError(from(handle[1:], size, e.rows, e.layout), "22023")
		if c.Info().Target == "host" { // compute-sanitizer would count the driver's refusal as an error.
			c.expectError(from(make([]byte, len(handle)), size, e.rows, e.layout), "22023")
		}
		c.expectError(from(handle, 1<<40, e.rows, e.layout), "22023")
		c.expectError(from(handle, 1000, e.rows, e.layout), "22P03")
		c.expectError(from(handle, size, e.rows+100, e.layout), "22P03")
		c.expectError(from(handle, size, e.rows, bytes.Replace(e.layout, []byte("[[0,"), []byte("[[-8,"), 1)), "22P03")
	})
}
