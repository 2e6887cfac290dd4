package mvcc

import "github.com/gsqld/gsqld/storage/segment"

const SliceRows = sliceRows

var (
	ReplaceSegments = replaceSegments
	CheckKeys       = (*Store).checkKeys
)

func NewWriter(s *Store) segment.Writer { return s.begin().newWriter(s.Budget()) }
