package column

// Bytes returns the memory that the vector keeps alive, if it shares no string.
func (v *Vector) Bytes() int64 {
	return int64(8*(len(v.Ints)+len(v.Floats)) + 16*(len(v.Int128s)+len(v.Strings)) + len(v.Nulls) + v.StringBytes())
}

// StringBytes returns the total length of v's non-NULL strings.
func (v *Vector) StringBytes() int {
	total := 0
	for i, s := range v.Strings {
		if !v.IsNull(i) {
			total += len(s)
		}
	}
	return total
}

// Bytes returns the memory that the batch's vectors keep alive.
func (b *Batch) Bytes() (bytes int64) {
	for _, v := range b.Columns {
		bytes += v.Bytes()
	}
	return bytes
}
