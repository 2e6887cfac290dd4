package eval

import "github.com/gsqld/gsqld/column"

// rowMapping maps the rows of a chunk to those of source.
type rowMapping struct {
	source *DataChunk
	// rowIndexes[i] is the source row of row i; nil is the identity.
	rowIndexes []int32
	// padded is true if rowIndexes may contain column.NoRow.
	padded bool
}

// composedMapping is the composition of consecutive rowMappings. It is computed once per batch, for
// all the columns that are inherited through those mappings.
type composedMapping struct {
	rowIndexes []int32
	padded     bool
	epoch      uint64
	buffer     []int32
	last       *rowMapping
	// extensions caches the compositions of this one with one more mapping.
	extensions []*composedMapping
}

// extend returns m composed with mapping, for the batch that epoch identifies.
func (m *composedMapping) extend(mapping *rowMapping, epoch uint64) *composedMapping {
	if mapping.rowIndexes == nil {
		return m
	}
	var extension *composedMapping
	for _, cached := range m.extensions {
		if cached.last == mapping {
			extension = cached
		}
	}
	if extension == nil {
		extension = &composedMapping{last: mapping}
		m.extensions = append(m.extensions, extension)
	}
	if extension.epoch != epoch {
		extension.epoch, extension.rowIndexes, extension.padded = epoch, mapping.rowIndexes, mapping.padded
		if m.rowIndexes != nil {
			extension.buffer = column.GatherSlice(extension.buffer, mapping.rowIndexes, m.rowIndexes)
			extension.rowIndexes = extension.buffer
		}
	}
	return extension
}
