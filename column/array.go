package column

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/internal/wide"
)

// An array is a string whose bytes order as PostgreSQL orders arrays, so the engines store, sort and
// join it like any other. It is each element, as a tag and a key, and then a trailer: endTag, the
// number of elements and the first subscript. The empty array is the empty string.
const (
	endTag = iota
	valueTag
	nullTag

	trailerSize = 9
)

// A string's key ends in endTag. Its bytes up to escapeByte are escapeByte and the byte plus one.
const escapeByte = 1

// ArrayBuilder makes arrays. Its zero value is ready.
type ArrayBuilder struct {
	encoded []byte
	count   int
}

// Append adds an element, which has the type of the others.
func (b *ArrayBuilder) Append(v Value) {
	if b.count++; v.Null {
		b.encoded = append(b.encoded, nullTag)
	} else {
		b.encoded = appendKey(append(b.encoded, valueTag), v)
	}
}

// AppendArray adds the elements of an array.
func (b *ArrayBuilder) AppendArray(array Value) {
	b.encoded, b.count = append(b.encoded, array.body()...), b.count+array.Cardinality()
}

// Extend appends the elements of another builder.
func (b *ArrayBuilder) Extend(other *ArrayBuilder) {
	b.encoded, b.count = append(b.encoded, other.encoded...), b.count+other.count
}

// Bytes returns the approximate size of the array so far.
func (b *ArrayBuilder) Bytes() int { return len(b.encoded) }

// Finish returns the array, whose first subscript is lower, and starts another.
func (b *ArrayBuilder) Finish(lower int) string {
	if b.count == 0 {
		return ""
	}
	b.encoded = appendBigEndian(append(b.encoded, endTag), uint64(b.count), 4)
	array := string(appendBigEndian(b.encoded, uint64(lower-math.MinInt32), 4))
	b.encoded, b.count = b.encoded[:0], 0
	return array
}

// ArrayValue returns the array of type t with the given elements.
func ArrayValue(t Type, elements []Value) Value {
	return NewArrayValue(t, elements, t.ID.getDefaultLowerBound())
}

// NewArrayValue returns an array of type t whose first subscript is lower.
func NewArrayValue(t Type, elements []Value, lower int) Value {
	var b ArrayBuilder
	for _, element := range elements {
		b.Append(element)
	}
	return Value{Type: t, Str: b.Finish(lower)}
}

// IsVector reports whether k is int2vector or oidvector, whose subscripts start at 0.
func (k TypeID) IsVector() bool { return k == Int2Vector || k == OIDVector }

func (k TypeID) getDefaultLowerBound() int { return int(BoolInt(!k.IsVector())) }

func (v Value) body() string { return v.Str[:max(len(v.Str)-trailerSize, 0)] }

// Cardinality returns the number of an array's elements.
func (v Value) Cardinality() int {
	if v.Str == "" {
		return 0
	}
	return int(readBigEndian(v.Str[len(v.Str)-8:][:4]))
}

// Lower returns an array's first subscript.
func (v Value) Lower() int {
	if v.Str == "" {
		return v.Type.ID.getDefaultLowerBound()
	}
	return int(readBigEndian(v.Str[len(v.Str)-4:])) + math.MinInt32
}

// Elements returns an array's elements.
func (v Value) Elements() []Value {
	return slices.AppendSeq(make([]Value, 0, v.Cardinality()), v.All())
}

// At returns an array's element by its subscript, or NULL if there is none.
func (v Value) At(subscript int) Value {
	t, skip := v.Type.Element(), subscript-v.Lower()
	if skip < 0 || skip >= v.Cardinality() {
		return Null(t)
	}
	// Fixed-size elements can be indexed directly if there is no NULL, which would be shorter.
	if size := 1 + int(t.ID.Size()); t.Physical() <= PhysicalFloat64 && len(v.body()) == size*v.Cardinality() {
		v.Str, skip = v.Str[skip*size:], 0
	}
	for element := range v.All() {
		if skip--; skip < 0 {
			return element
		}
	}
	return Null(t)
}

// All yields an array's elements. Their strings may share its memory.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		t := v.Type.Element()
		for rest := v.body(); rest != ""; {
			element := Value{Type: t, Null: rest[0] == nullTag}
			if rest = rest[1:]; !element.Null {
				rest = element.readKey(rest)
			}
			if !yield(element) {
				return
			}
		}
	}
}

func appendKey(dst []byte, v Value) []byte {
	switch k := v.Type.ID; {
	case k == Numeric:
		return appendWideKey(dst, v.Int128)
	case k == Interval:
		return appendBigEndian(appendWideKey(dst, UnpackInterval(v.Int128).Length()), uint64(v.Int128.Hi), 8)
	case k.Physical() == PhysicalInt64:
		return appendBigEndian(dst, uint64(v.Int)-v.Type.Range().Min.Lo, int(k.Size()))
	case k.Physical() == PhysicalFloat64:
		return appendBigEndian(dst, encodeFloatKey(v.Float, k), int(k.Size()))
	}
	for _, c := range []byte(v.Str) {
		if c <= escapeByte {
			dst, c = append(dst, escapeByte), c+1
		}
		dst = append(dst, c)
	}
	return append(dst, endTag)
}

// readKey undoes appendKey, and returns what follows the key.
func (v *Value) readKey(s string) (rest string) {
	switch k := v.Type.ID; {
	case k == Numeric:
		v.Int128 = decodeInt128Key(s)
		return s[16:]
	case k == Interval:
		monthsAndDays := wide.Int128{Hi: int64(readBigEndian(s[16:24]))}
		v.Int128 = wide.Int128{Hi: monthsAndDays.Hi, Lo: decodeInt128Key(s).Sub(UnpackInterval(monthsAndDays).Length()).Lo}
		return s[24:]
	case k.Physical() == PhysicalInt64:
		v.Int = int64(readBigEndian(s[:k.Size()]) + v.Type.Range().Min.Lo)
		return s[k.Size():]
	case k.Physical() == PhysicalFloat64:
		v.Float = decodeFloatKey(readBigEndian(s[:k.Size()]), k)
		return s[k.Size():]
	}
	if v.Str, rest, _ = strings.Cut(s, "\x00"); strings.IndexByte(v.Str, escapeByte) >= 0 {
		v.Str = keyUnescaper.Replace(v.Str)
	}
	return rest
}

var keyUnescaper = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")

func appendWideKey(dst []byte, v wide.Int128) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(v.Hi^math.MinInt64)), v.Lo)
}

func decodeInt128Key(s string) wide.Int128 {
	return wide.Int128{Hi: int64(readBigEndian(s[:8])) ^ math.MinInt64, Lo: readBigEndian(s[8:16])}
}

// encodeFloatKey orders a float's bits. Every NaN becomes the one above infinity.
func encodeFloatKey(v float64, k TypeID) uint64 {
	if math.IsNaN(v) {
		v = math.NaN()
	}
	bits, sign := math.Float64bits(v), uint64(1)<<(k.FloatBits()-1)
	if k == Float4 {
		bits = uint64(math.Float32bits(float32(v)))
	}
	if bits&sign != 0 {
		return ^bits
	}
	return bits | sign
}

func decodeFloatKey(key uint64, k TypeID) float64 {
	bits := ^key
	if sign := uint64(1) << (k.FloatBits() - 1); key&sign != 0 {
		bits = key ^ sign
	}
	if k == Float4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// appendBigEndian appends the lowest size bytes of n.
func appendBigEndian(dst []byte, n uint64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, n<<(64-8*size))[:len(dst)+size]
}

func readBigEndian(s string) (n uint64) {
	for i := range len(s) {
		n = n<<8 | uint64(s[i])
	}
	return n
}
