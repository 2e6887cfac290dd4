package parquet

import (
	"math"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	thrift "github.com/parquet-go/parquet-go/format"
)

func TestDeltasWiderThanTheirIntegers(t *testing.T) {
	expected := []int32{math.MinInt32, math.MaxInt32, math.MinInt32, 7}
	sums := make([]int64, len(expected))
	widen(sums, expected)
	data, err := parquet.DeltaBinaryPacked.EncodeInt64(nil, sums)
	if err != nil {
		t.Fatal(err)
	}
	reader, p := pageReader{physical: parquet.Int32Type, pageBuffers: new(pageBuffers)}, page{count: len(expected)}
	if err := reader.decodeValues(&p, thrift.DeltaBinaryPacked, data); err != nil || !slices.Equal(p.values.Int32(), expected) {
		t.Errorf("got %v, %v", p.values.Int32(), err)
	}
}

func TestCorruptLZ4IsRejected(t *testing.T) {
	if err := decompressPage(thrift.Lz4Raw, make([]byte, 8), []byte{0xff, 0xff, 0xff}); err == nil {
		t.Error("corrupt LZ4 was accepted")
	}
}
