package expr

import (
	"slices"

	"github.com/gsqld/gsqld/column"
)

// Bigint returns the bigint constant v.
func Bigint(v int64) Expr { return &Const{Value: column.IntValue(column.Int8, v)} }

// NewBigint returns a new column of type bigint.
func (c *ColumnAllocator) NewBigint(name string) *Column { return c.New(name, column.Int8.Type()) }

// NewCopies returns a new column with the name and type of each of originals.
func (c *ColumnAllocator) NewCopies(originals []*Column) []*Column {
	copies := make([]*Column, len(originals))
	for i, original := range originals {
		copies[i] = c.New(original.Name, original.T)
	}
	return copies
}

// Define returns an assignment of value to a new column.
func (c *ColumnAllocator) Define(name string, value Expr) Assignment {
	return Assignment{Column: c.New(name, value.Type()), Value: value}
}

// DefineOnce returns the column to which assignments assigns value, and appends an assignment if there
// is none. This eliminates common subexpressions.
func (c *ColumnAllocator) DefineOnce(assignments *[]Assignment, name string, value Expr) *Column {
	index := slices.IndexFunc(*assignments, func(a Assignment) bool { return Equal(a.Value, value) })
	if index < 0 {
		index, *assignments = len(*assignments), append(*assignments, c.Define(name, value))
	}
	return (*assignments)[index].Column
}

// AssignColumns returns the assignments targets[i] := sources[i].
func AssignColumns(targets, sources []*Column) []Assignment {
	assignments := make([]Assignment, len(targets))
	for i, c := range targets {
		assignments[i] = Assignment{Column: c, Value: sources[i]}
	}
	return assignments
}

// AssignNulls returns an assignment of NULL to each of targets.
func AssignNulls(targets []*Column) []Assignment {
	assignments := make([]Assignment, len(targets))
	for i, c := range targets {
		assignments[i] = Assignment{Column: c, Value: Null(c.T)}
	}
	return assignments
}

// EquateColumns returns the predicates left[i] IS NOT DISTINCT FROM right[i].
func EquateColumns(left, right []*Column) []Expr {
	predicates := make([]Expr, len(left))
	for i := range left {
		predicates[i] = &NotDistinct{Left: left[i], Right: right[i]}
	}
	return predicates
}

// WithOperands returns comparison applied to left and right, which must have the physical type and scale
// of its old operands. Resolving the operator again could select another overload, such as that of char
// for a varchar.
func WithOperands(comparison, left, right Expr) Expr {
	call, ok := comparison.(*Call)
	if !ok {
		return comparison.WithChildren([]Expr{left, right})
	}
	f := *call.Func
	f.Args = []column.Type{left.Type(), right.Type()}
	return &Call{Func: &f, Args: []Expr{left, right}}
}

// MaxInlinedNodes limits the size of an expression after inlining, which is exponential if each column
// reads the previous one twice.
const MaxInlinedNodes = 200

// Inline returns e with each assigned column replaced by its value. It returns false if the result would
// exceed MaxInlinedNodes.
func Inline(e Expr, assignments []Assignment) (Expr, bool) {
	for _, a := range slices.Backward(assignments) {
		inlined := Substitution{a.Column.ID: a.Value}.Apply(e)
		if inlined != e && Size(inlined) > MaxInlinedNodes {
			return nil, false
		}
		e = inlined
	}
	return e, true
}

// SplitAssignments separates the assignments that are volatile, or that the live columns depend on, from
// those that can be deferred. It may modify live.
func SplitAssignments(live Set, assignments []Assignment) (required, deferrable []Assignment) {
	for _, a := range slices.Backward(assignments) {
		if live.Has(a.Column) || IsVolatile(a.Value) {
			live.AddReferences(a.Value)
			required = append(required, a)
		} else {
			deferrable = append(deferrable, a)
		}
	}
	slices.Reverse(required)
	slices.Reverse(deferrable)
	return required, deferrable
}

// IndexOfColumn returns the index in columns of the column with c's ID, or -1.
func IndexOfColumn(columns []*Column, c *Column) int {
	return slices.IndexFunc(columns, func(other *Column) bool { return other.ID == c.ID })
}
