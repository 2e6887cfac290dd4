package encoding

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/column/vecops"
	"github.com/gsqld/gsqld/internal/wide"
)

const testRowCount = 3000

// forEachEncoding calls test with vectors that cover every codec, with and without NULLs, and their blocks.
func forEachEncoding(t *testing.T, test func(t *testing.T, v *column.Vector, b *Block)) {
	type value = column.Value
	bigint, text := column.Int8.Type(), column.Text.Type()
	for _, c := range []struct {
		name      string
		t         column.Type
		formatTag int
		generate  func(i int64) value
	}{
		{"int8", bigint, 1, func(i int64) value { return value{Int: i%256 - 128} }},
		{"int16", bigint, 2, func(i int64) value { return value{Int: i % 129} }},
		{"int32", column.Date.Type(), 4, func(i int64) value { return value{Int: -i * 100} }},
		{"int64", bigint, 8, func(i int64) value { return value{Int: math.MinInt64 + i} }},
		{"narrow numeric", column.NumericType(15, 2), 4, func(i int64) value { return value{Int128: wide.From64(-i * 99)} }},
		{"wide numeric", column.NumericType(38, 0), 16, func(i int64) value { return value{Int128: wide.Int128{Hi: -i, Lo: 7}} }},
		{"interval", column.Interval.Type(), 16, func(i int64) value { return value{Int128: column.IntervalValue{Micros: i}.Pack()} }},
		{"float32", column.Float4.Type(), 4, func(i int64) value { return value{Float: float64(i) / 4} }},
		{"float64", column.Float8.Type(), 8, func(i int64) value { return value{Float: float64(i) / 3} }},
		{"1-byte codes", text, 1, func(i int64) value { return value{Str: fmt.Sprint(i % 128)} }},
		{"2-byte codes", text, 2, func(i int64) value { return value{Str: fmt.Sprint(i % 129)} }},
		{"plain strings", text, 0, func(i int64) value { return value{Str: fmt.Sprint(i)} }},
	} {
		for _, nullCount := range []int{0, 429} {
			t.Run(fmt.Sprintf("%s with %d NULLs", c.name, nullCount), func(t *testing.T) {
				v := &column.Vector{Type: c.t}
				for i := range int64(testRowCount) {
					if nullCount > 0 && i%7 == 3 {
						v.Append(value{Null: true, Int: math.MaxInt64, Int128: wide.Max(), Str: "ignored"})
					} else {
						v.Append(c.generate(i))
					}
				}
				b := Encode(v)
				if b.FormatTag() != c.formatTag || b.NullCount != nullCount {
					t.Fatalf("format tag %d with %d NULLs, expected %d with %d", b.FormatTag(), b.NullCount, c.formatTag, nullCount)
				}
				if nullCount > 0 && !bytes.Equal(b.data[3*b.width:4*b.width], make([]byte, b.width)) {
					t.Fatal("a NULL is not stored as 0")
				}
				test(t, v, b)
			})
		}
	}
}

func checkVectorsEqual(t *testing.T, actual, expected *column.Vector) {
	t.Helper()
	if actual.Len() != expected.Len() {
		t.Fatalf("got %d rows, expected %d", actual.Len(), expected.Len())
	}
	for i := range expected.Len() {
		if actual.Value(i) != expected.Value(i) {
			t.Fatalf("row %d is %v, expected %v", i, actual.Value(i), expected.Value(i))
		}
	}
}

func TestDecodeAndGather(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		out := &column.Vector{}
		for _, rows := range [][2]int{{0, testRowCount}, {4, 10}, {9, 11}, {testRowCount, testRowCount}} {
			b.Decode(rows[0], rows[1], out)
			checkVectorsEqual(t, out, v.Slice(rows[0], rows[1]))
		}
		for _, rowIndexes := range [][]int32{{2990, 0, 5, 5, 1}, {0}, {}} {
			b.Gather(out, 9, rowIndexes)
			checkVectorsEqual(t, out, v.Slice(9, testRowCount).Take(rowIndexes))
		}
	})
}

func TestRestoreFromBuffers(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		restored, err := Restore(b.Type, b.Rows, b.FormatTag())
		if err != nil {
			t.Fatal(err)
		}
		buffers := b.Buffers()
		for i := range buffers {
			buffers[i] = slices.Clone(buffers[i])
		}
		restored.NullCount = b.NullCount
		restored.SetBuffers(buffers)
		out := &column.Vector{}
		restored.Decode(0, b.Rows, out)
		checkVectorsEqual(t, out, v)
	})
	if _, err := Restore(column.Float8.Type(), 1, 3); err == nil || !strings.Contains(err.Error(), "format tag 3") {
		t.Errorf("an unknown format tag gave error %v", err)
	}
}

// Data directories hold these bytes.
func TestBuffersHaveStorageFormat1(t *testing.T) {
	text, bigint := column.Text.Type(), column.Int8.Type()
	for v, expected := range map[*column.Vector]string{
		{Type: bigint, Ints: []int64{-2, 9, 256}, Nulls: []bool{false, true, false}}: "[feff00000001 02  ]",
		{Type: text, Strings: []string{"ab", "c", "ab"}}:                             "[000100  000000000200000003000000 616263]",
	} {
		if actual := fmt.Sprintf("%x", Encode(v).Buffers()); actual != expected {
			t.Errorf("%s: buffers are %s, expected %s", v.Type, actual, expected)
		}
	}
}

func TestIntegerFiltersMatchPerRowEvaluation(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		if expected := v.Type.ID.IsExact() && b.FormatTag() <= 8; b.CanFilterIntegers() != expected {
			t.Fatalf("CanFilterIntegers is %t", !expected)
		} else if !expected {
			return
		}
		const start = 5
		low, high := int64(b.Range.Min.Lo), int64(b.Range.Max.Lo)
		bitmap := &vecops.Bitmap{Min: high - 62, Max: high + 1, Words: []uint64{0x5555555555555555}, PrefixCounts: []int32{0}}
		for _, rowIndexes := range [][]int32{nil, {2994, 5, 0, 122, 122, 123}} {
			rows := v.Slice(start, testRowCount)
			if rowIndexes != nil {
				rows = rows.Take(rowIndexes)
			}
			selectRows := func(passes func(int64) bool) (selection []int32) {
				for i := range rows.Len() {
					if value := rows.Value(i); !value.Null && passes(value.Int+int64(value.Int128.Lo)) {
						selection = append(selection, int32(i))
					}
				}
				return selection
			}
			for _, r := range [][2]int64{{low, high}, {low, low + 20}, {high - 200, high}, {-5, 5}, {high + 1, high + 9}} {
				actual := b.FilterRange(make([]int32, rows.Len()), start, rowIndexes, column.IntRange(r[0], r[1]))
				if expected := selectRows(func(x int64) bool { return r[0] <= x && x <= r[1] }); !slices.Equal(actual, expected) {
					t.Fatalf("FilterRange(%d) selected %d, expected %d", r, actual, expected)
				}
			}
			actual := b.FilterBitmap(make([]int32, rows.Len()), start, rowIndexes, bitmap)
			if expected := selectRows(func(x int64) bool { return x >= bitmap.Min && (x-bitmap.Min)%2 == 0 }); !slices.Equal(actual, expected) {
				t.Fatalf("FilterBitmap selected %d, expected %d", actual, expected)
			}
			ranks := make([]int32, len(actual))
			b.RankInBitmap(ranks, start, rowIndexes, actual, bitmap)
			for i, row := range actual {
				if value := rows.Value(int(row)); int64(ranks[i]) != (value.Int+int64(value.Int128.Lo)-bitmap.Min)/2 {
					t.Fatalf("%v has rank %d", value, ranks[i])
				}
			}
		}
	})
}

func TestCodesIndexTheDictionary(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		if expected := len(v.Strings) > 0 && b.FormatTag() > 0; b.HasSmallDictionary() != expected {
			t.Fatalf("HasSmallDictionary is %t", !expected)
		} else if !expected {
			return
		}
		codes, rowIndexes := make([]int32, 4), []int32{700, 1, 1, 0}
		b.GatherCodes(codes, 2, nil)
		checkVectorsEqual(t, b.DecodeDictionary(v.Type).Take(codes), v.Slice(2, 6))
		b.GatherCodes(codes, 2, rowIndexes)
		checkVectorsEqual(t, b.DecodeDictionary(v.Type).Take(codes), v.Slice(2, testRowCount).Take(rowIndexes))
	})
}

func TestWriteValuesAndNullFlags(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		const from, to = 3, 3 + 2*transcodeBatchRows + 1
		flags := bytes.Repeat([]byte{9}, to-from)
		b.WriteNullFlags(flags, from, to)
		for i, flag := range flags {
			if int64(flag) != column.BoolInt(v.IsNull(from+i)) {
				t.Fatalf("row %d has NULL flag %d", from+i, flag)
			}
		}
		for width := b.width; len(v.Strings) == 0 && (width == b.width || width <= 16 && v.Type.ID.IsExact()); width *= 2 {
			var expected []byte
			for stored := range slices.Chunk(b.data[from*b.width:to*b.width], b.width) {
				sign := byte(int8(stored[b.width-1]) >> 7)
				expected = append(append(expected, stored...), bytes.Repeat([]byte{sign}, width-b.width)...)
			}
			for _, write := range []func([]byte, int, int, int){b.WriteValues, b.writeDecodedValues} {
				actual := make([]byte, len(expected))
				if write(actual, width, from, to); !bytes.Equal(actual, expected) {
					t.Fatalf("values of width %d are not the sign-extended stored values", width)
				}
			}
		}
	})
}

func TestWriteCodesAndStrings(t *testing.T) {
	forEachEncoding(t, func(t *testing.T, v *column.Vector, b *Block) {
		if len(v.Strings) == 0 {
			return
		}
		const from, to = 3, 3 + 2*transcodeBatchRows + 1
		translation := make([]int16, b.StoredStringCount())
		for i := range translation {
			translation[i] = int16(len(b.StoredString(i)))
		}
		narrowCodes, wideCodes := make([]byte, to-from), make([]int16, to-from)
		b.WriteCodes(narrowCodes, 1, from, to, translation)
		b.WriteCodes(reinterpret[byte](wideCodes), 2, from, to, translation)
		all := slices.Collect(b.Strings(from, to))
		for i, s := range v.Strings[from:to] {
			if !v.IsNull(from+i) && (all[i] != s || int(narrowCodes[i]) != len(s) || int(wideCodes[i]) != len(s)) {
				t.Fatalf("row %q has string %q and codes %d and %d", s, all[i], narrowCodes[i], wideCodes[i])
			}
		}
		if contiguous, ok := b.ContiguousStrings(from, to); ok != (b.FormatTag() == 0) || ok && string(contiguous) != strings.Join(all, "") {
			t.Errorf("ContiguousStrings returned %d bytes and %t", len(contiguous), ok)
		}
	})
}

func TestClearFlagsCopiesTheBlock(t *testing.T) {
	original := NewFlags(4)
	first, _ := original.ClearFlags([]int{1})
	second, clearedCount := first.ClearFlags([]int{1, 3, 3})
	out := &column.Vector{}
	if second.Decode(0, 4, out); clearedCount != 1 || !slices.Equal(out.Ints, []int64{1, 0, 1, 0}) || !original.IsFlagSet(1) || !first.IsFlagSet(3) {
		t.Errorf("cleared %d flags, leaving %d", clearedCount, out.Ints)
	}
}

func TestBlockOfNulls(t *testing.T) {
	for _, kind := range []column.TypeID{column.Int4, column.Numeric, column.Float8, column.Text} {
		b, out := Encode(column.VectorOf(kind.Type(), column.Null(kind.Type()))), &column.Vector{}
		if b.Decode(0, 1, out); !out.IsNull(0) || b.Range != (column.Range{}) || b.Distinct.Estimate() != 0 {
			t.Errorf("%s: got %v from a block with range %v", kind, out.Value(0), b.Range)
		}
	}
}

func TestSketchesOfOverlappingSets(t *testing.T) {
	for _, n := range []int{2, 100, 4000, 200_000} {
		v := column.NewVector(column.Int8.Type(), n)
		for i := range v.Ints {
			v.Ints[i] = int64(i) * 32
		}
		union := Encode(v.Slice(0, n*3/4)).Distinct.Union(Encode(v.Slice(n/4, n)).Distinct)
		if actual := union.Estimate(); math.Abs(float64(actual)/float64(n)-1) > 0.07 {
			t.Errorf("%d distinct values are estimated as %d", n, actual)
		}
	}
}

func TestSketchSizeFollowsDistinctCount(t *testing.T) {
	for distinctCount, maxBytes := range map[int]int{0: 0, 1: 3, 100: 300, 10_000: 2048} {
		v := column.NewVector(column.Int8.Type(), 10_000)
		v.Nulls = make([]bool, v.Len())
		for i := range v.Ints {
			v.Ints[i], v.Nulls[i] = int64(i%max(distinctCount, 1)), distinctCount == 0
		}
		sketch := RestoreSketch(Encode(v).Distinct.Serialize())
		if estimate := float64(sketch.Estimate()); sketch.Bytes() > maxBytes || math.Abs(estimate-float64(distinctCount)) > 0.07*estimate {
			t.Errorf("%d distinct values take %d bytes, and are estimated as %g", distinctCount, sketch.Bytes(), estimate)
		}
	}
}
