package lib

import (
	"github.com/gsqld/gsqld/exec/gpu/device"
)

// Launcher runs kernels on the stream of one query.
type Launcher interface {
	Stream() device.Stream
	// ControlAddress returns the address of the query's Control.
	ControlAddress() device.Ptr
	// AllocateScratch returns memory that is valid until the query releases its scratch arena.
	AllocateScratch(bytes int64) (device.Ptr, error)
	// Launch compiles source if necessary, and queues it with up to threadCount threads.
	Launch(source string, threadCount int64, args []uint64) error
}

// ColumnArgs mirrors struct ColumnArgs of arrow.cuh, which documents the fields. It is the parameter of the
// kernels that process one column.
type ColumnArgs struct {
	control             device.Ptr
	RowCount            int64
	Values, Nulls       device.Ptr
	Width               int64
	Dictionary          device.Ptr
	PadToLength         int64
	PrefixSums          device.Ptr
	Output, OutputBytes device.Ptr
	OutputWidth         int64
}

func (a *ColumnArgs) launch(l Launcher, function string, threadCount int64) error {
	a.control = l.ControlAddress()
	return l.Launch("KERNEL(ColumnArgs, a) { "+function+"(a); }\n", threadCount, device.ViewAs[uint64](device.Bytes([]ColumnArgs{*a})))
}

// Write queues the named library function, which fills output with elements of width bytes.
func (a *ColumnArgs) Write(l Launcher, function string, output device.Ptr, width int64) error {
	a.Output, a.OutputWidth = output, width
	return a.launch(l, function, a.RowCount)
}

// MeasureStrings returns the total size of the column's strings, and sets PrefixSums, which writing
// them requires. It waits for the stream.
func (a *ColumnArgs) MeasureStrings(l Launcher) (int64, error) {
	return a.computePrefixSums(l, "measure_strings")
}

// RankBitmap returns the number of set bits among the first bitCount of bitmap, and prefix sums in
// scratch memory from which a kernel computes the rank of a bit. It waits for the stream.
func RankBitmap(l Launcher, bitmap device.Ptr, bitCount int64) (prefixSums device.Ptr, setCount int64, err error) {
	a := ColumnArgs{RowCount: bitCount, Values: bitmap}
	setCount, err = a.computePrefixSums(l, "count_bitmap_words")
	return a.PrefixSums, setCount, err
}

// computePrefixSums runs sizeFunction, which gives a size for each group of 32 rows. It replaces the
// sizes by their exclusive prefix sums, and returns their total.
func (a *ColumnArgs) computePrefixSums(l Launcher, sizeFunction string) (_ int64, err error) {
	const warpSize, groupsPerTile = 32, 4096 // as in arrow.cuh
	if a.RowCount == 0 {
		return 0, nil
	}
	groupCount := (a.RowCount + warpSize - 1) / warpSize
	tileCount := (groupCount + groupsPerTile - 1) / groupsPerTile
	if a.PrefixSums, err = l.AllocateScratch(8 * (groupCount + 1 + tileCount)); err != nil {
		return 0, err
	}
	if err := a.launch(l, sizeFunction, a.RowCount); err != nil {
		return 0, err
	}
	if err := a.launch(l, "sum_tiles", (tileCount-1)*warpSize); err != nil {
		return 0, err
	}
	if err := a.launch(l, "scan_tiles", tileCount*warpSize); err != nil {
		return 0, err
	}
	var total [1]int64
	err = l.Stream().Download(device.Bytes(total[:]), a.PrefixSums.Plus(8*groupCount))
	return total[0], err
}
