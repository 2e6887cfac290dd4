// Package builtin is the registry of the function families. It implements PostgreSQL's type conversion rules
// over them: overload resolution, polymorphic parameters, implicit and explicit casts, and the common type of
// CASE and UNION branches. It also assembles the families' device source for the GPU engine.
package builtin

import (
	"strings"
	"sync"

	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/array"
	"github.com/gsqld/gsqld/function/datetime"
	"github.com/gsqld/gsqld/function/identifier"
	"github.com/gsqld/gsqld/function/json"
	"github.com/gsqld/gsqld/function/number"
	"github.com/gsqld/gsqld/function/text"
)

var families = sync.OnceValue(func() []function.Family {
	return []function.Family{
		number.Family(), text.Family(), datetime.Family(), array.Family(), json.Family(), identifier.Family(),
		// Last, because its casts are the fallback for types that have no specific ones.
		{Overloads: comparisonOverloads(), Cast: findIOCast},
	}
})

var overloadsByName = sync.OnceValue(func() map[string][]function.Overload {
	byName := map[string][]function.Overload{}
	for _, family := range families() {
		for _, overload := range family.Overloads {
			byName[overload.Name] = append(byName[overload.Name], overload)
		}
	}
	return byName
})

// DeviceSource returns the C++ that device bodies call. The names of Faults must be declared first.
func DeviceSource() string {
	sources := []string{function.BaseSource}
	for _, family := range families() {
		sources = append(sources, family.Source)
	}
	return strings.Join(sources, "\n")
}

// Faults returns every error that DeviceSource can raise, always in the same order.
func Faults() []function.Fault {
	var faults []function.Fault
	for _, family := range families() {
		faults = append(faults, family.Faults...)
	}
	return faults
}
