package gpu_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/device"
	arrowcodec "github.com/gsqld/gsqld/format/arrow"
)

func (s *spy) AllocMapping(bytes int64) (device.Mapping, error) {
	if err := s.maybeFail(); err != nil {
		return device.Mapping{}, err
	}
	mapping, err := s.Device.AllocMapping(bytes)
	s.lastShared.Store(uint64(mapping.Ptr))
	return mapping, err
}

// exported is a copy of an export.
type exported struct {
	rows                       int
	schema, layout, allocation []byte
}

// exportBy calls one of the GPU's export functions.
func (c *client) exportBy(function, query string) (e exported) {
	var size int
	err := c.conn.QueryRow(c.Context(), `SELECT size_bytes, row_count, arrow_schema, layout FROM `+function+`($1)`, query).
		Scan(&size, &e.rows, &e.schema, &e.layout)
	if err != nil {
		c.Fatalf("%s: %v", function, err)
	}
	stream, err := c.NewStream()
	if err != nil {
		c.Fatal(err)
	}
	defer stream.Close()
	e.allocation = make([]byte, size)
	if err := stream.Download(e.allocation, device.Ptr(c.lastShared.Load())); err != nil || size%(2<<20) != 0 {
		c.Fatalf("reading %d bytes: %v", size, err)
	}
	return e
}

// export returns each exported column as Arrow prints it, after checking that the rest is zeros and
// that both deliveries agree.
func (c *client) export(query string) (columns []string) {
	e := c.exportBy("gsql_export_gpu", query)
	if !reflect.DeepEqual(e, c.exportBy("gsql_export_gpu_descriptor", query)) {
		c.Errorf("%s differs by handle and by descriptor", query)
	}
	rows, schema, layout, allocation := e.rows, e.schema, e.layout, e.allocation
	reader, err := ipc.NewReader(bytes.NewReader(schema))
	var described []arrowcodec.Column
	if err != nil || json.Unmarshal(layout, &described) != nil {
		c.Fatalf("schema: %v; layout: %s", err, layout)
	}
	for i, column := range described {
		t := reader.Schema().Field(i).Type
		values := array.MakeFromData(c.takeOut(allocation, column, t, rows))
		text, err := values.MarshalJSON()
		if err != nil {
			c.Fatal(err)
		}
		columns = append(columns, t.Name()+" "+string(bytes.ReplaceAll(text, []byte("\n"), nil)))
	}
	if slices.Max(allocation) != 0 {
		c.Error("the padding is not zero")
	}
	return columns
}

// takeOut copies a column, and leaves zeros in its place.
func (c *client) takeOut(allocation []byte, column arrowcodec.Column, t arrow.DataType, length int) arrow.ArrayData {
	var buffers []*memory.Buffer
	for _, b := range column.Buffers {
		if b[0]%256 != 0 {
			c.Errorf("%s has a buffer at %d", column.Name, b[0])
		}
		buffers = append(buffers, memory.NewBufferBytes(slices.Clone(allocation[b[0]:b[0]+b[1]])))
		clear(allocation[b[0] : b[0]+b[1]])
	}
	var children []arrow.ArrayData
	for _, child := range column.Children {
		children = append(children, c.takeOut(allocation, child.Column, t.(*arrow.ListType).Elem(), int(child.Length)))
	}
	return array.NewData(t, length, buffers, children, int(column.NullCount), 0)
}

func TestExportLayout(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		const rows = `VALUES (true, -1::int2, 2::int8, 1.5::real, -12.5::numeric(5,2), 'é'::char(3), 'one', date '1970-01-03', interval '1 month 2 days 3 ms'),
			(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
			(false, 300::int2, 4, 0, 7::numeric(5,2), 'abc'::char(3), '', '2020-02-29', '0')`
		c.exec(`CREATE TABLE t AS ` + rows)
		expected := []string{
			`bool [true,null,false]`, `int16 [-1,null,300]`, `int64 [2,null,4]`, `float32 [1.5,null,0]`,
			`decimal ["-12.5",null,"7"]`, `utf8 ["é  ",null,"abc"]`, `utf8 ["one",null,""]`, `date32 ["1970-01-03",null,"2020-02-29"]`,
			`month_day_nano_interval [{"months":1,"days":2,"nanoseconds":3000000},null,{"months":0,"days":0,"nanoseconds":0}]`,
		}
		for _, query := range []string{`SELECT * FROM t`, `SELECT * FROM t WHERE column3 IS DISTINCT FROM 3`} {
			if got := c.export(query); !slices.Equal(got, expected) {
				c.Errorf("%s exports\n%q, not\n%q", query, got, expected)
			}
		}
		if got, expected := c.export(`SELECT md5('') AS made_on_the_cpu`), `utf8 ["d41d8cd98f00b204e9800998ecf8427e"]`; got[0] != expected {
			c.Errorf("got %s, expected %s", got, expected)
		}
		c.expectError(`SELECT * FROM gsql_export_gpu('SELECT column9 + interval ''3000000 hours'' FROM t')`, "22008")
		if got, expected := c.export(`SELECT time '23:59:59.5' FROM t LIMIT 1`), `time64 ["23:59:59.5"]`; got[0] != expected {
			c.Errorf("got %s, expected %s", got, expected)
		}
		c.expectError(`SELECT * FROM gsql_export_gpu('SELECT time ''24:00'' FROM t')`, "22008")
	})
}

func TestExportLists(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`CREATE TABLE t (before text, numbers int[], words text[], n int, flags bool[], nothing text[], after text);
			INSERT INTO t VALUES ('a', '{1,NULL,-3}', '{é,"",NULL}', 1, NULL, '{}', 'x'), ('bc', NULL, '{}', NULL, '{t,NULL,f}', '{}', NULL),
				('', '{}', NULL, 3, '{t}', '{}', 'yz'), ('d', '[0:0]={4}', '{two}', 4, '{}', '{}', '')`)
		expected := []string{
			`utf8 ["a","bc","","d"]`, `list [[1,null,-3],null,[],[4]]`, `list [["é","",null],[],null,["two"]]`, `int32 [1,null,3,4]`,
			`list [null,[true,null,false],[true],[]]`, `list [[],[],[],[]]`, `utf8 ["x",null,"yz",""]`,
		}
		for _, query := range []string{`SELECT * FROM t`, `SELECT * FROM t WHERE n IS DISTINCT FROM 2`} {
			if got := c.export(query); !slices.Equal(got, expected) {
				c.Errorf("%s exports\n%q, not\n%q", query, got, expected)
			}
		}
		c.expect(`SELECT row_count, size_bytes FROM gsql_export_gpu('SELECT * FROM t WHERE n = 2')`, "0|0")

		const rows = 70_000 // More than one download.
		c.exec(fmt.Sprintf(`CREATE TABLE many AS SELECT n, n::text AS s, ARRAY[n, -n] AS pair FROM generate_series(1, %d) n`, rows))
		var texts, pairs []string
		for n := 1; n <= rows; n++ {
			texts, pairs = append(texts, fmt.Sprintf(`"%d"`, n)), append(pairs, fmt.Sprintf("[%d,%d]", n, -n))
		}
		expected = []string{"utf8 [" + strings.Join(texts, ",") + "]", "list [" + strings.Join(pairs, ",") + "]"}
		if got := c.export(`SELECT s, pair FROM many ORDER BY n`); !slices.Equal(got, expected) {
			c.Errorf("got %.80q, expected %.80q", got, expected)
		}
	})
}

func TestExportListsMadeOnTheCPU(t *testing.T) {
	onEachDevice(t, gpu.Config{}, func(c *client) {
		c.exec(`SET gsql.engine = auto`)
		got := c.export(`SELECT array_agg(n), NULL::text[], '{é}'::char(2)[] FROM generate_series(1, 3) n`)
		if expected := []string{`list [[1,2,3]]`, `list [null]`, `list [["é "]]`}; !slices.Equal(got, expected) {
			c.Errorf("got %q, expected %q", got, expected)
		}
		c.expectError(`SELECT * FROM gsql_export_gpu('SELECT ARRAY[time ''24:00'']')`, "22008")
	})
}

func TestClosedExportsFreeTheirMemory(t *testing.T) {
	onEachDevice(t, gpu.Config{MemoryLimit: 64 << 20, IdleTime: time.Hour}, func(c *client) {
		c.exec(`CREATE TABLE t AS SELECT n FROM generate_series(1, 1000) n`)
		for _, function := range []string{"gsql_export_gpu", "gsql_export_gpu_descriptor"} {
			exportAndClose := `SELECT gsql_lease_close(lease_id) FROM ` + function + `('TABLE t')`
			c.expect(exportAndClose, "t")
			held := c.exec(`SELECT gpu_memory_bytes, 0 FROM gsql_server`)
			for range 100 {
				c.expect(exportAndClose, "t")
			}
			c.expect(`SELECT gpu_memory_bytes, lease_bytes FROM gsql_server`, held)
		}
	})
}

func TestDroppedTableIsEvicted(t *testing.T) {
	onEachDevice(t, gpu.Config{IdleTime: time.Hour}, func(c *client) {
		const cycle = `CREATE TABLE t AS SELECT n FROM generate_series(1, 100000) n; SELECT max(n) FROM t; DROP TABLE t`
		c.exec(cycle)
		held := c.exec(`SELECT gpu_memory_bytes FROM gsql_server`)
		c.exec(cycle)
		c.exec(`BEGIN; CREATE TABLE t AS SELECT n FROM generate_series(1, 100000) n; SELECT max(n) FROM t; ROLLBACK`)
		c.exec(cycle)
		c.expect(`SELECT gpu_memory_bytes FROM gsql_server`, held)
	})
}
