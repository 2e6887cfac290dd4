package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/planner/physical"
)

// FormatLogical returns a line for each node of q, with the inputs indented below their operator, and
// then the trees of its CTEs and subqueries. A scan lists only the columns that are read.
func FormatLogical(q logical.Query) []string {
	w := logicalWriter{text: textWriter{formatter: newFormatter()}, readColumns: expr.SetOf(q.Output...)}
	w.addTree("", q.Root, nil)
	for range w.ctes { // one pass for each level of nesting
		w.propagateCTEReads()
	}
	for _, tree := range w.trees {
		if tree.title == "" {
			w.writeNode(tree.root, 0)
			continue
		}
		w.text.writeLine(0, "%s%s", tree.title, formatClause(" of ", tree.output, w.text.formatter.formatExpr))
		w.writeNode(tree.root, 1)
	}
	return w.text.lines
}

type logicalWriter struct {
	text  textWriter
	trees []titledTree
	// ctes is numbered from 1 in the output.
	ctes        []*logical.CTE
	cteScans    []*logical.CTEScan
	readColumns expr.Set
}

// titledTree is the tree of a CTE, of a subquery or, with an empty title, of the query.
type titledTree struct {
	title  string
	root   logical.Node
	output []expr.Expr
}

// addTree appends root, and the trees that it refers to, to w.trees.
func (w *logicalWriter) addTree(title string, root logical.Node, output []expr.Expr) {
	w.trees = append(w.trees, titledTree{title, root, output})
	w.addExpressions(output)
	logical.Walk(root, func(n logical.Node) {
		w.addExpressions(logical.Expressions(n))
		scan, ok := n.(*logical.CTEScan)
		if !ok {
			return
		}
		if w.cteScans = append(w.cteScans, scan); !slices.Contains(w.ctes, scan.Source) {
			w.ctes = append(w.ctes, scan.Source)
			w.addTree(fmt.Sprint("CTE ", len(w.ctes)), scan.Source.Root, nil)
		}
	})
}

func (w *logicalWriter) addExpressions(exprs []expr.Expr) {
	w.readColumns.AddReferences(exprs...)
	for _, e := range exprs {
		expr.Walk(e, func(e expr.Expr) {
			if s, ok := e.(*logical.Subquery); ok {
				kind := [...]string{logical.Scalar: "Scalar", logical.Exists: "Exists", logical.Any: "Any"}[s.Kind]
				w.addTree(kind+" subquery", s.Root, slices.DeleteFunc([]expr.Expr{s.Value}, func(e expr.Expr) bool { return e == nil }))
			}
		})
	}
}

// propagateCTEReads marks a CTE's column as read if a scan's copy of it is.
func (w *logicalWriter) propagateCTEReads() {
	for _, scan := range w.cteScans {
		for i, c := range scan.Columns {
			if w.readColumns.Has(c) {
				w.readColumns.Add(scan.Source.Columns[scan.Indexes[i]])
			}
		}
	}
}

func (w *logicalWriter) writeNode(n logical.Node, depth int) {
	w.text.writeLine(depth, "%s", w.formatNode(n))
	for _, input := range n.Inputs() {
		w.writeNode(input, depth+1)
	}
}

func (w *logicalWriter) formatNode(n logical.Node) string {
	f := w.text.formatter
	formatScan := func(name string) string { return "Scan " + name + f.formatColumnList(w.readColumns.Select(n.Output())) }
	switch n := n.(type) {
	case *logical.Scan:
		return formatScan(n.Table.Name)
	case *logical.VirtualScan:
		return formatScan(n.Relation.Name)
	case *logical.CTEScan:
		return formatScan(fmt.Sprint("CTE ", slices.Index(w.ctes, n.Source)+1))
	case *logical.WorkingTableScan:
		return formatScan("working table")
	case *logical.Series:
		return fmt.Sprint("Series of ", n.Count)
	case *logical.Filter:
		return "Filter " + f.formatConditions(n.Conditions)
	case *logical.Project:
		return "Project " + formatList(n.Assignments, f.formatAssignment)
	case *logical.Join:
		return f.formatLogicalJoin(n)
	case *logical.Aggregate:
		return f.formatAggregation(n.Aggregates, n.Keys)
	case *logical.PartitionAggregate:
		return "PartitionAggregate " + formatList(n.Aggregates, f.formatAggregate) + formatClause(" by ", n.Keys, f.formatColumn)
	case *logical.Sort:
		return "Sort by " + formatList(n.Keys, f.formatSortKey)
	case *logical.Window:
		return "Window" + f.formatColumnList(n.Output()[len(n.Input.Output()):]) +
			formatClause(" partition by ", n.Keys[:n.PartitionKeys], f.formatSortKey) +
			formatClause(" order by ", n.Keys[n.PartitionKeys:], f.formatSortKey)
	case *logical.Limit:
		return "Limit" + strings.TrimPrefix(formatLimit(physical.LimitOffset{Offset: n.Offset, Count: n.Count}), " limit")
	case *logical.Expand:
		return f.formatStep(&physical.Expand{Count: n.Count, Index: n.Index})
	default:
		return strings.TrimPrefix(fmt.Sprintf("%T", n), "*logical.") + f.formatColumnList(n.Output())
	}
}

func (f *formatter) formatLogicalJoin(n *logical.Join) string {
	text := [...]string{
		logical.Inner: "Inner", logical.Left: "Left", logical.Full: "Full", logical.Single: "Single",
		logical.Semi: "Semi", logical.Anti: "Anti", logical.Mark: "Mark",
	}[n.Kind]
	if n.Lateral {
		text += " dependent"
	}
	text += " join"
	if len(n.Conditions) > 0 {
		text += " on " + f.formatConditions(n.Conditions)
	}
	if n.Mark != nil {
		text += " giving " + f.formatColumn(n.Mark)
	}
	if n.BuildLeft {
		text += ", building left"
	}
	return text
}

// formatConditions lists the conjuncts of conditions, and marks each that may raise an error.
func (f *formatter) formatConditions(conditions []expr.Expr) string {
	return formatList(expr.Conjuncts(conditions...), func(condition expr.Expr) string {
		if expr.CanFail(condition) {
			return f.formatExpr(condition) + " [can fail]"
		}
		return f.formatExpr(condition)
	})
}
