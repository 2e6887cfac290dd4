package number

import (
	"slices"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

// DeclareComparisons declares the six comparison operators for two types that have the same physical type and are
// ordered by it.
func DeclareComparisons(left, right column.TypeID) []function.Overload {
	var overloads []function.Overload
	for _, c := range comparisonOperators {
		overloads = append(overloads, declare(c.build, []column.TypeID{left, right}, c.name)...)
	}
	return overloads
}

// DeclareGreatestLeast declares greatest and least for a type that is ordered by its physical representation.
func DeclareGreatestLeast(k column.TypeID) []function.Overload {
	return slices.Concat(
		declare(buildGreatestOrLeast(comparison{device: "<"}), repeatParam(2, k), "greatest"),
		declare(buildGreatestOrLeast(comparison{device: ">", swapped: true}), repeatParam(2, k), "least"))
}
