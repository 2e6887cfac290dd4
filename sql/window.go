package sql

// Window is what follows OVER, or an entry of a WINDOW clause.
type Window struct {
	Pos
	// Name is set in a WINDOW clause. Base names the window that this one adds to, if any.
	Name, Base string
	// Bare marks OVER name, which unlike OVER (name) may take over a frame.
	Bare        bool
	PartitionBy []Expr
	OrderBy     []OrderItem
	// Frame is nil for the default, which ends with the current row's last peer.
	Frame *Frame
}

// FrameUnit is what a frame's offsets measure.
type FrameUnit string

// The units.
const (
	Rows   FrameUnit = "ROWS"
	Range  FrameUnit = "RANGE"
	Groups FrameUnit = "GROUPS"
)

// Exclusion says which rows a frame leaves out.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNone Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Frame is the rows of its partition that a window function sees from the current row.
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// Bound is one end of a frame. One that is neither unbounded nor has an offset is CURRENT ROW.
type Bound struct {
	Unbounded bool
	Offset    Expr
	Preceding bool
}
