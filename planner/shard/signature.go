package shard

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/internal/generic"
	"github.com/gsqld/gsqld/planner/logical"
)

// Signature is a hash of the steps' operators, expressions and types. Servers that get different ones
// for a query differ in a table's or a view's definition, a setting or their version.
func (p *Plan) Signature() string {
	hash := sha256.New()
	format := expr.Formatter(func(c *expr.Column) string { return fmt.Sprint("#", c.ID) })
	fmt.Fprintln(hash, p.env.Zone)
	for _, step := range p.Steps {
		fmt.Fprintln(hash, step.OnShards, step.Inputs, step.Fields())
		step.walk(func(n logical.Node, _ *logical.CTE) {
			fmt.Fprintf(hash, "%T %v\n", n, describeOperator(n))
			for _, e := range logical.Expressions(n) {
				fmt.Fprintln(hash, format.Format(e))
			}
		})
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// describeOperator returns the attributes, besides its expressions, that determine what n does.
func describeOperator(n logical.Node) any {
	switch n := n.(type) {
	case *logical.Scan:
		return []any{n.Table.Name, generic.Map(n.Columns, func(c *expr.Column) expr.Column { return *c })}
	case *logical.Join:
		return n.Kind
	case *logical.Limit:
		return []int64{n.Offset, n.Count}
	case *logical.Aggregate:
		return generic.Map(n.Aggregates, func(a expr.Aggregate) expr.AggregateOp { return a.Op })
	case *logical.Sort:
		return generic.Map(n.Keys, func(key expr.SortKey) []bool { return []bool{key.Descending, key.NullsFirst} })
	default:
		return nil
	}
}
