package window

import (
	"slices"

	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/planner/bind/build"
	"github.com/gsqld/gsqld/planner/expr"
	"github.com/gsqld/gsqld/planner/logical"
)

// Set collects the distinct windows over one input.
type Set struct {
	b       *build.ExprBuilder
	windows []*Window
}

// NewSet returns an empty set whose keys and arguments are built with b.
func NewSet(b *build.ExprBuilder) *Set { return &Set{b: b} }

// IsEmpty reports whether no window has been added.
func (s *Set) IsEmpty() bool { return len(s.windows) == 0 }

// Add returns the window with the given keys, creating it if the set has none.
func (s *Set) Add(partition []*expr.Column, order []expr.SortKey) *Window {
	keys := append(sliceutil.Map(partition, func(c *expr.Column) expr.SortKey { return expr.SortKey{Column: c} }), order...)
	for _, existing := range s.windows {
		if existing.Node.PartitionKeys == len(partition) && slices.Equal(existing.Node.Keys, keys) {
			return existing
		}
	}
	s.windows = append(s.windows, &Window{b: s.b, Node: logical.Window{Keys: keys, PartitionKeys: len(partition)}})
	return s.windows[len(s.windows)-1]
}

// BuildPlan returns input extended with the windows' columns. The sorts come last, because users expect their
// order of a query without ORDER BY. A window without ORDER BY preserves the order of its input.
func (s *Set) BuildPlan(input logical.Node) logical.Node {
	root := s.b.ProjectHoisted(input)
	for _, w := range s.windows {
		if n := w.Node; len(w.partitionAggregates) > 0 {
			keys := sliceutil.Map(n.Keys[:n.PartitionKeys], func(key expr.SortKey) *expr.Column { return key.Column })
			root = &logical.PartitionAggregate{Input: root, Keys: keys, Aggregates: w.partitionAggregates}
		}
	}
	for _, w := range s.windows {
		if n := w.Node; len(n.Positions) > 0 {
			if n.Input = root; len(n.Keys) == n.PartitionKeys {
				n.Keys = slices.Concat(n.Keys, logical.Ordering(input))
			}
			root = &n
		}
	}
	return root
}
