package shard

import (
	"slices"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/planner/expr"
)

// shardKeys is the columns that determine a row's shard.
type shardKeys struct {
	// A partitioning column is NULL or has a value that belongs to the row's shard. An exact one also
	// has all its NULLs on one shard, which is not true after an outer join's null extension.
	partitioning, exact expr.Set
}

func (k shardKeys) union(other shardKeys) shardKeys {
	return shardKeys{k.partitioning.Union(other.partitioning), k.exact.Union(other.exact)}
}

// withKey returns k with c added.
func (k shardKeys) withKey(c *expr.Column, exact bool) shardKeys {
	added := shardKeys{partitioning: expr.SetOf(c)}
	if exact {
		added.exact = added.partitioning
	}
	return k.union(added)
}

// withNullExtension returns the keys of rows that an outer join may extend with NULLs.
func (k shardKeys) withNullExtension() shardKeys { return shardKeys{partitioning: k.partitioning} }

func (k shardKeys) isShardKey(e expr.Expr) bool {
	if coalesce, ok := e.(*expr.Coalesce); ok {
		return !slices.ContainsFunc(coalesce.Args, func(arg expr.Expr) bool { return !k.isShardKey(arg) })
	}
	c := asKeyColumn(e)
	return c != nil && k.partitioning.Has(c)
}

// isExact reports whether all rows with the same value of e, including NULL, are on one shard.
func (k shardKeys) isExact(e expr.Expr) bool {
	c := asKeyColumn(e)
	return c != nil && k.exact.Has(c)
}

// withAssignments returns k with the columns to which assignments copy a key.
func (k shardKeys) withAssignments(assignments []expr.Assignment) shardKeys {
	for _, a := range assignments {
		if k.isShardKey(a.Value) {
			k = k.withKey(a.Column, k.isExact(a.Value))
		}
	}
	return k
}

// renameColumns returns the keys among to, where to[i] has the values of from[i].
func (k shardKeys) renameColumns(from, to []*expr.Column) (result shardKeys) {
	for i, c := range from {
		if k.isShardKey(c) {
			result = result.withKey(to[i], k.isExact(c))
		}
	}
	return result
}

// isColocatedWith reports whether one of conditions can be true only between rows of the same shard.
func (k shardKeys) isColocatedWith(other shardKeys, conditions []expr.Expr) bool {
	return slices.ContainsFunc(findKeyEqualities(conditions), func(eq expr.Equality) bool {
		if eq.NullsEqual {
			return k.isExact(eq.Left) && other.isExact(eq.Right)
		}
		return k.isShardKey(eq.Left) && other.isShardKey(eq.Right)
	})
}

// withEqualities returns the keys of the rows that pass conditions.
func (k shardKeys) withEqualities(conditions []expr.Expr) shardKeys {
	for _, eq := range findKeyEqualities(conditions) {
		if !k.isShardKey(eq.Left) {
			continue
		}
		exact := !eq.NullsEqual || k.isExact(eq.Left)
		for _, operand := range []expr.Expr{eq.Left, eq.Right} {
			if c := asKeyColumn(operand); c != nil {
				k = k.withKey(c, exact)
			}
		}
	}
	return k
}

// findKeyEqualities returns the equalities between values of a shard key's type, in both operand
// orders.
func findKeyEqualities(conditions []expr.Expr) (found []expr.Equality) {
	for _, condition := range expr.Conjuncts(conditions...) {
		if eq, ok := expr.AsEquality(condition); ok && haveSameKeyDomain(eq.Left, eq.Right) {
			found = append(found, eq, expr.Equality{Left: eq.Right, Right: eq.Left, NullsEqual: eq.NullsEqual})
		}
	}
	return found
}

func haveSameKeyDomain(a, b expr.Expr) bool {
	return CanBeKey(a.Type().ID) && keyDomain(a.Type().ID) == keyDomain(b.Type().ID)
}

// asKeyColumn returns the column that e is, apart from value-preserving casts, or nil.
func asKeyColumn(e expr.Expr) *expr.Column {
	switch e := e.(type) {
	case *expr.Column:
		return e
	case *expr.Call:
		if e.Func.Name == function.CastName && haveSameKeyDomain(e, e.Args[0]) && e.Type().Length == 0 {
			return asKeyColumn(e.Args[0])
		}
	}
	return nil
}
