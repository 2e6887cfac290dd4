package builtin

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/testenv"
	"github.com/gsqld/gsqld/internal/wide"
)

//go:embed testdata/driver.cpp
var driverSource string

// deviceProgram is a host program that runs device bodies on the rows in its input.
type deviceProgram struct {
	// bodies numbers the C++ functions by their text.
	bodies map[string]int
	// tables numbers the functions' DeviceData.
	tables map[string]int
	source strings.Builder
	input  []byte
	calls  []deviceCall
}

type deviceCall struct {
	*testCase
	row  int
	body string
}

func deviceType(t column.Type) string {
	if t.Physical() == column.PhysicalString {
		return "Str"
	}
	return map[column.TypeID]string{
		column.Bool: "bool", column.Int2: "i32", column.Int4: "i32", column.Date: "i32", column.Int8: "i64",
		column.Timestamp: "i64", column.TimestampTZ: "i64", column.Float4: "float", column.Float8: "double",
		column.Numeric: "i128", column.Interval: "i128", column.Time: "i64", column.OID: "i64", column.XID: "i64",
	}[t.ID]
}

// add runs the checked body on each row, and the unchecked one where the row's bounds allow.
func (p *deviceProgram) add(s *testCase) {
	functions := map[string]int{}
	call := func(row int, body, narrow string) {
		if _, ok := functions[narrow]; !ok {
			functions[narrow] = p.define(s, body, narrow)
		}
		p.calls = append(p.calls, deviceCall{s, row, body})
		p.input = append(binary.LittleEndian.AppendUint32(p.input, uint32(functions[narrow])), byte(len(s.Args)))
		for _, v := range s.rows[row] {
			p.input = appendSlot(p.input, v)
		}
	}
	for row, values := range s.rows {
		call(row, s.Device, "")
		if _, all, ok := s.bounds(values); ok && s.Unchecked != "" {
			call(row, s.Unchecked, fmt.Sprintf("i%d", 8*max(all.Width(), 4)))
		}
	}
}

func (p *deviceProgram) define(s *testCase, body, narrow string) int {
	var text strings.Builder
	for i, t := range s.Args {
		argType := deviceType(t)
		if narrow != "" && t.ID.IsExact() {
			argType = narrow
		}
		fmt.Fprintf(&text, "const %s a%d = args[%d].get<%s>(); ", argType, i+1, i, argType)
	}
	body = strings.NewReplacer("$ctx", "ctx", "$T", narrow, "$data", p.table(s.DeviceData), "$", "a").Replace(body)
	fmt.Fprintf(&text, "%s result = %s; return Slot(result);", deviceType(s.Result), body)
	if _, ok := p.bodies[text.String()]; !ok {
		if p.bodies == nil {
			p.bodies = map[string]int{}
		}
		fmt.Fprintf(&p.source, "static Slot body%d(Ctx ctx, Slot* args) { %s }\n", len(p.bodies), &text)
		p.bodies[text.String()] = len(p.bodies)
	}
	return p.bodies[text.String()]
}

// table returns a Str that holds data.
func (p *deviceProgram) table(data string) string {
	if _, ok := p.tables[data]; !ok {
		if p.tables == nil {
			p.tables = map[string]int{}
		}
		escaped := strings.ReplaceAll(fmt.Sprintf(" % x", data+"        "), " ", `\x`)
		fmt.Fprintf(&p.source, "alignas(8) static const u8 table%d[] = \"%s\";\n", len(p.tables), escaped)
		p.tables[data] = len(p.tables)
	}
	return fmt.Sprintf("Str{table%d, %d}", p.tables[data], len(data))
}

// appendSlot writes a value as the driver's Slot reads it: 16 bytes, then a counted string.
func appendSlot(dst []byte, v column.Value) []byte {
	bits := v.Int128.Add(wide.From64(v.Int)).Add(wide.Int128{Lo: math.Float64bits(v.Float)})
	dst, _ = binary.Append(dst, binary.LittleEndian, []uint64{bits.Lo, uint64(bits.Hi), uint64(len(v.Str))})
	return append(dst, v.Str...)
}

func readSlot(src *bytes.Buffer, t column.Type) column.Value {
	word := func() uint64 { return binary.LittleEndian.Uint64(src.Next(8)) }
	bits := wide.Int128{Lo: word(), Hi: int64(word())}
	v := column.Value{Type: t, Str: string(src.Next(int(word())))}
	switch t.Physical() {
	case column.PhysicalInt64:
		v.Int = int64(bits.Lo)
	case column.PhysicalFloat64:
		v.Float = math.Float64frombits(bits.Lo)
	case column.PhysicalInt128:
		v.Int128 = bits
	}
	return v
}

func (p *deviceProgram) text() string {
	var text strings.Builder
	text.WriteString("enum { NO_FAULT")
	for _, fault := range Faults() {
		text.WriteString(", " + fault.Name)
	}
	fmt.Fprintf(&text, " };\n%s\n%s\n%s\nconst Body bodies[] = {", DeviceSource(), driverSource, &p.source)
	for i := range len(p.bodies) {
		fmt.Fprintf(&text, "body%d, ", i)
	}
	return text.String() + "};\n"
}

// run returns the outcome of each call.
func (p *deviceProgram) run(t *testing.T) []outcome {
	if _, err := exec.LookPath("g++"); err != nil {
		testenv.Missing(t, "g++, from your system's package manager")
	}
	program := filepath.Join(t.TempDir(), "bodies")
	compile := exec.Command("g++", "-std=c++17", "-ffp-contract=off", "-x", "c++", "-", "-o", program)
	compile.Stdin = strings.NewReader(p.text())
	if messages, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("g++: %v\n%s", err, messages)
	}
	var output bytes.Buffer
	run := exec.Command(program)
	run.Stdin, run.Stdout, run.Stderr = bytes.NewReader(p.input), &output, os.Stderr
	if err := run.Run(); err != nil {
		t.Fatalf("the device bodies crashed: %v", err)
	}
	faults := Faults()
	outcomes := make([]outcome, len(p.calls))
	for i, call := range p.calls {
		fault := output.Next(1)[0]
		if outcomes[i].value = readSlot(&output, call.Result); fault != 0 {
			outcomes[i] = outcome{code: faults[fault-1].Err.Code}
		}
	}
	return outcomes
}
