package column

import (
	"slices"
	"strings"
)

// CloneStrings returns the batch with its strings copied out of the tables' memory, so that it may be
// read after its transaction has ended.
func (b *Batch) CloneStrings() *Batch {
	own := b.Slice(0, b.Rows)
	for _, v := range own.Columns {
		v.Strings = slices.Clone(v.Strings)
		for i, s := range v.Strings {
			v.Strings[i] = strings.Clone(s)
		}
	}
	return own
}
