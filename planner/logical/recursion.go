package logical

import "github.com/gsqld/gsqld/planner/expr"

// RecursiveCTE is a recursive CTE. It produces the rows of its first branch, and then evaluates the second
// until that produces no rows. In each iteration, each WorkingTableScan reads the rows of the previous one.
type RecursiveCTE struct {
	UnionAll
	Table *WorkingTable
	// Distinct removes the rows that have already been produced.
	Distinct bool
}

// WorkingTable identifies the RecursiveCTE that a WorkingTableScan belongs to.
type WorkingTable struct{ Name string }

// WorkingTableScan reads all columns of the rows of a RecursiveCTE's previous iteration.
type WorkingTableScan struct {
	Table   *WorkingTable
	Columns []*expr.Column
}

func (n *WorkingTableScan) Inputs() []Node         { return nil }
func (n *WorkingTableScan) Output() []*expr.Column { return n.Columns }

// ReadsWorkingTable reports whether n scans the working table of an enclosing RecursiveCTE.
func ReadsWorkingTable(n Node) bool {
	enclosing := map[*WorkingTable]bool{}
	return AnyNode(n, func(n Node) bool {
		if recursion, ok := n.(*RecursiveCTE); ok {
			enclosing[recursion.Table] = true
		}
		scan, ok := n.(*WorkingTableScan)
		return ok && !enclosing[scan.Table]
	})
}
