package builtin

import "github.com/gsqld/gsqld/function"

// HasFunction reports whether some family has a function or an operator of this name.
func HasFunction(name string) bool { return len(overloadsByName()[name]) > 0 }

// Overloads returns the overloads of every family.
func Overloads() []function.Overload {
	var all []function.Overload
	for _, family := range families() {
		all = append(all, family.Overloads...)
	}
	return all
}
