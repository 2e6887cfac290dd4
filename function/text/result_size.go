package text

import (
	"strings"

	"github.com/gsqld/gsqld/column"
)

// These functions estimate the size of a result, for function.Function.EstimateResultBytes.

func estimateRepeatBytes(args []*column.Vector, row int) int64 {
	return int64(len(args[0].Strings[row])) * args[1].Ints[row]
}

func estimatePadBytes(args []*column.Vector, row int) int64 {
	if length := args[1].Ints[row]; length <= maxPadChars && (len(args) == 2 || args[2].Strings[row] != "") {
		return length
	}
	return 0
}

// estimateReplaceBytes counts the matches only if the input is short and the result could be large.
func estimateReplaceBytes(args []*column.Vector, row int) int64 {
	const large = 1 << 20
	s, old := args[0].Strings[row], args[1].Strings[row]
	growth := len(args[2].Strings[row]) - len(old)
	if old == "" || len(s) > large || len(s)*growth < large {
		return 0
	}
	return int64(len(s) + strings.Count(s, old)*growth)
}

func estimateUnknownBytes([]*column.Vector, int) int64 { return 0 }
