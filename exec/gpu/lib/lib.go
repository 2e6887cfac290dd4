// Package lib is the device library: the .cuh files that generated kernels call, the Go mirrors of
// their structs, and the launch code of the kernels that are the same for every query. The library
// includes no header, and compiles under both NVRTC and g++.
package lib

import (
	"embed"
	"fmt"
	"math/bits"
	"strings"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

//go:embed *.cuh
var files embed.FS

// Source returns the text that precedes every kernel, including the device bodies of the SQL
// functions. chunkRows is the size of a resident column's chunks, a power of two.
func Source(chunkRows int) (string, error) {
	var source strings.Builder
	fmt.Fprintf(&source, "const int CHUNK_BITS = %d;\nenum { NO_FAULT", bits.TrailingZeros(uint(chunkRows)))
	for _, fault := range Faults() {
		source.WriteString(", " + fault.Name)
	}
	source.WriteString(" };\n" + builtin.DeviceSource())
	for _, name := range []string{"control", "scan", "keys", "join", "group", "sort", "arrow", "window"} {
		file, err := files.ReadFile(name + ".cuh")
		if err != nil {
			return "", err
		}
		source.Write(file)
	}
	return source.String(), nil
}

// Faults returns the SQL errors that kernels can raise. Control.Fault is an index into it, plus one.
func Faults() []function.Fault {
	return append([]function.Fault{
		{Name: "FAULT_SECOND_MATCH", Err: sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")},
		{Name: "FAULT_SUM_OUT_OF_RANGE", Err: sqlerr.New(sqlerr.NumericValueOutOfRange, "sum is out of range")},
		{Name: "FAULT_INTERVAL_SUM", Err: sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")},
		{Name: "FAULT_INTERVAL_TOO_LONG", Err: arrow.NewIntervalOverflowError()},
		{Name: "FAULT_END_OF_DAY", Err: arrow.NewEndOfDayError()},
	}, builtin.Faults()...)
}

// Control mirrors struct Control of control.cuh, which documents the fields.
type Control struct {
	Fault, TableFull                    int64
	AppendedRows, OutputRows, GroupRows int64
	Heap                                device.Ptr
	HeapSize, HeapUsed                  int64
	CancelFlag                          device.Ptr
	_                                   int64 // canceled, which only kernels use
}
