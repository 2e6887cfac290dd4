package bind

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/planner/bind/binderr"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/logical"
	"github.com/gsqld/gsqld/sql"
)

// cte is a common table expression. It is bound where it is defined, so that its errors and the types of its
// parameters are found even if nothing reads it.
type cte struct {
	sql.CTE
	// queries binds the query. Its scope has the preceding CTEs, or all those of a WITH RECURSIVE.
	queries queryBinder
	bound   build.Relation
	// bindSequence is 0 unless the query is being bound, and higher for one whose binding began later.
	bindSequence int
	// working is set while the recursive term is being bound.
	working *workingTable
	// canInline is set while bound is not part of the plan, so that a reference can use it directly.
	canInline bool
	// materialized is set if the query is evaluated once for all its references.
	materialized *logical.CTE
}

// bindWith binds definitions, and returns a binder for the queries that can see them.
func (b queryBinder) bindWith(definitions []sql.CTE) queryBinder {
	ctes := sliceutil.Map(definitions, func(definition sql.CTE) *cte { return &cte{CTE: definition} })
	for i, c := range ctes {
		if slices.ContainsFunc(ctes[:i], func(earlier *cte) bool { return earlier.Name == c.Name }) {
			panic(binderr.At(c.Pos, sqlerr.DuplicateAlias, "WITH query name %q specified more than once", c.Name))
		}
		if c.queries = b.withCTEs(ctes[:i]); c.Recursive {
			c.queries = b.withCTEs(ctes)
		}
	}
	for _, c := range ctes {
		c.define()
	}
	return b.withCTEs(ctes)
}

func (b queryBinder) withCTEs(ctes []*cte) queryBinder {
	if len(ctes) == 0 {
		return b
	}
	b.outer = b.outer.newInner("")
	b.outer.ctes = ctes
	return b
}

// define binds the query and decides whether to materialize it, unless an earlier reference has done so.
func (c *cte) define() {
	if c.bound.Root != nil {
		return
	}
	b := c.queries
	innermostRead, volatileCalls := b.outer.trackReads(), b.stmt.funcs.VolatileCallCount
	c.bound = c.bindQuery()
	volatile := b.stmt.funcs.VolatileCallCount > volatileCalls
	switch {
	case innermostRead() != nil:
		// The query is correlated. Each reference binds it again, which marks that reference as correlated too.
		if volatile && c.ReferenceCount > 1 {
			panic(sqlerr.Unsupported("reading a correlated, volatile WITH query more than once").At(c.Pos))
		}
	case c.ReferenceCount > 1 || volatile:
		c.materialized = &logical.CTE{Name: c.Name, Branch: b.stmt.plan.ProjectOutputs(c.bound)}
	default:
		c.canInline = true
	}
}

// bindQuery binds a new copy of the query.
func (c *cte) bindQuery() build.Relation {
	c.queries.stmt.queryCount++
	c.bindSequence = c.queries.stmt.queryCount
	defer func() { c.bindSequence = 0 }()
	if union := c.findRecursiveUnion(); union != nil {
		if r, isRecursive := c.bindRecursion(union); isRecursive {
			return r
		}
	}
	return c.renameColumns(c.queries.bindProjected(c.Query))
}

// renameColumns applies the CTE's column list to r.
func (c *cte) renameColumns(r build.Relation) build.Relation {
	if len(c.Columns) > len(r.Outputs) {
		panic(binderr.At(c.Pos, sqlerr.InvalidColumnReference, "WITH query %q has %d columns available but %d columns specified",
			c.Name, len(r.Outputs), len(c.Columns)))
	}
	for i, name := range c.Columns {
		r.Outputs[i].Name = name
	}
	return r
}

// bindReference returns the relation for one reference to the CTE.
func (c *cte) bindReference(ref *sql.TableRef) build.Relation {
	if c.bindSequence > 0 {
		return c.bindSelfReference(ref)
	}
	switch c.define(); {
	case c.materialized != nil:
		columns := c.queries.stmt.plan.CopyColumns(c.materialized.Columns)
		scan := &logical.CTEScan{Source: c.materialized, Columns: columns, Indexes: sliceutil.Indexes(len(columns))}
		return c.bound.WithColumns(logical.Branch{Root: scan, Columns: columns})
	case c.canInline:
		c.canInline = false
		return c.bound
	default:
		return c.bindQuery()
	}
}
