package expr

// PositionKind selects the value of a Position. Rows are numbered from 0, in sorted order.
type PositionKind uint8

// The kinds. A run is the adjacent rows that are equal in some leading keys, with NULL equal to NULL.
// Without keys, all rows are one run.
const (
	Row       PositionKind = iota // the row's own number
	RunStart                      // the first row of its run
	RunEnd                        // the row after the last of its run
	RunNumber                     // how many runs come before its run
)

// Position defines a non-NULL bigint column with a row index within a sorted relation.
type Position struct {
	Column *Column
	Kind   PositionKind
	// Keys is the number of leading sort keys that define a run.
	Keys int
}

// RowRange is the half-open range [Start, End) of row indexes, which is empty if End <= Start. Both are
// non-NULL bigints, and a non-empty range lies within its relation.
type RowRange struct{ Start, End Expr }
