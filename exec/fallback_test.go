package exec_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

var errInjected = errors.New("injected fault")

// faultyDevice fails the call that counts callsUntilFault down to 0, and every later one.
type faultyDevice struct {
	device.Device
	callsUntilFault atomic.Int64
	// compileErr is returned for every source of at least failingSourceBytes, and loadErr for every image.
	failingSourceBytes  int
	compileErr, loadErr error
}

func (d *faultyDevice) injectFault() error {
	if d.callsUntilFault.Add(-1) <= 0 {
		return errInjected
	}
	return nil
}

func (d *faultyDevice) Compile(library, source string) ([]byte, error) {
	if d.compileErr != nil && len(source) >= d.failingSourceBytes {
		return nil, d.compileErr
	}
	return d.Device.Compile(library, source)
}

func (d *faultyDevice) Load(image []byte) (device.Kernel, error) {
	if d.loadErr != nil {
		return nil, d.loadErr
	}
	return d.Device.Load(image)
}

func (d *faultyDevice) NewStream() (device.Stream, error) {
	stream, err := d.Device.NewStream()
	return faultyStream{stream, d}, err
}

type faultyStream struct {
	device.Stream
	device *faultyDevice
}

func (s faultyStream) Upload(dst device.Ptr, src []byte) error {
	return errors.Join(s.Stream.Upload(dst, src), s.device.injectFault())
}

func (s faultyStream) Download(dst []byte, src device.Ptr) error {
	return errors.Join(s.Stream.Download(dst, src), s.device.injectFault())
}

func (s faultyStream) Launch(kernel device.Kernel, blocks int, args []uint64) error {
	return errors.Join(s.Stream.Launch(kernel, blocks, args), s.device.injectFault())
}

// fixture is a connection under gsql.engine = auto, with a table that is large enough for the GPU.
type fixture struct {
	*testing.T
	conn *pgconn.PgConn
}

const neverFail = 1 << 40

func newFixture(t *testing.T, dev *faultyDevice) fixture {
	var err error
	if dev.Device, err = hostdevice.Open(); err != nil {
		testenv.Missing(t, "g++: %v", err)
	}
	dev.callsUntilFault.Store(neverFail)
	conn, err := pgconn.Connect(t.Context(), testserver.Start(t, session.Config{GPU: testserver.Engine(t, dev, gpu.Config{})}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Conn().Close() })
	f := fixture{t, conn}
	f.expect(`SET gsql.engine = cpu; CREATE TABLE t AS SELECT i, i % 10 AS digit FROM generate_series(1, 200000) i;
		SET gsql.engine = auto; SELECT 1`, "1")
	return f
}

// query returns the first value of the last statement's result.
func (f fixture) query(sql string) (string, error) {
	results, err := f.conn.Exec(f.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func (f fixture) expect(sql, expected string) {
	f.Helper()
	if got, err := f.query(sql); err != nil || got != expected {
		f.Fatalf("%.100s = %q, %v; expected %q", sql, got, err, expected)
	}
}

const lastStatement = ` FROM gsql_queries WHERE duration_ms IS NOT NULL ORDER BY id DESC LIMIT 1`

func TestAutoFallsBackIfKernelCannotBeBuilt(t *testing.T) {
	for _, dev := range []*faultyDevice{{compileErr: errInjected}, {loadErr: errInjected}} {
		f := newFixture(t, dev)
		f.expect(`SELECT sum(i) FROM t`, "20000100000")
		f.expect(`SELECT fallback_reason`+lastStatement, "the GPU engine failed: injected fault")
		if got, err := f.query(`SET gsql.engine = gpu; SELECT sum(i) FROM t`); err == nil || !strings.Contains(err.Error(), errInjected.Error()) {
			t.Errorf("gsql.engine = gpu gives %q, %v", got, err)
		}
	}
}

func TestAutoFallsBackWhicheverDeviceCallFails(t *testing.T) {
	dev := &faultyDevice{}
	f := newFixture(t, dev)
	for sql, expected := range map[string]string{
		`SELECT a.digit || '!' FROM t a JOIN t b ON a.i = b.digit GROUP BY 1 ORDER BY count(*), 1 DESC LIMIT 1`: "9!",
		// The CPU runs array_agg, between stages on the GPU.
		`SELECT count(*) FROM t WHERE digit < (SELECT cardinality(array_agg(digit)) FROM (SELECT DISTINCT digit FROM t WHERE digit < 3) d)`: "60000",
	} {
		f.expect(sql, expected)
		dev.callsUntilFault.Store(neverFail)
		f.expect(sql, expected)
		callCount := neverFail - dev.callsUntilFault.Load()
		if callCount < 10 {
			t.Fatalf("%s made only %d device calls", sql, callCount)
		}
		for call := range callCount {
			dev.callsUntilFault.Store(call + 1)
			f.expect(sql, expected)
			f.expect(`SELECT fallback_reason`+lastStatement, "the GPU engine failed: injected fault")
		}
		dev.callsUntilFault.Store(neverFail)
	}
}

func TestAutoFallsBackIfKernelHasTooManyParameters(t *testing.T) {
	f := newFixture(t, &faultyDevice{compileErr: errInjected, failingSourceBytes: 100_000}) // g++ would take minutes.
	var columns []string
	for i := range 1500 {
		columns = append(columns, fmt.Sprintf("c%d int", i))
	}
	f.expect(`CREATE TABLE wide (`+strings.Join(columns, ", ")+`); INSERT INTO wide VALUES (7);
		SELECT wide.* FROM t JOIN wide ON c0 = i`, "7")
	f.expect(`SELECT fallback_reason`+lastStatement, "the GPU engine failed: statement has too many columns and constants for a GPU kernel")
}

func TestDataExceptionOnGPUIsNotRunAgain(t *testing.T) {
	f := newFixture(t, &faultyDevice{})
	_, err := f.query(`SELECT sum(i / digit) FROM t`)
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "22012" {
		t.Fatalf("got error %v", err)
	}
	f.expect(`SELECT engine`+lastStatement, "gpu")
}
