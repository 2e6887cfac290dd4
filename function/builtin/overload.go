package builtin

import (
	"slices"
	"strings"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// callSignature is a function name with the types of its arguments.
type callSignature struct {
	name  string
	kinds []column.TypeID
}

// resolveOverload selects an overload by the rules in the "Type Conversion" chapter of PostgreSQL's manual.
// The result has one parameter for each argument.
func resolveOverload(env *function.Env, name string, args []function.Arg) (function.Overload, error) {
	c := callSignature{name: name}
	for _, arg := range args {
		c.kinds = append(c.kinds, arg.Type.ID)
	}
	for _, o := range overloadsByName()[name] {
		if slices.Equal(o.Params, c.kinds) {
			return o, nil
		}
	}
	candidates := c.findCandidates(env, args)
	if len(candidates) == 0 {
		return function.Overload{}, c.newUndefinedError()
	}
	for _, narrow := range []func([]function.Overload) []function.Overload{
		c.preferSameTypeOperator, c.preferExactMatches, c.preferPreferredTypes, c.resolveUnknownByCategory, c.resolveUnknownAsKnown,
	} {
		if kept := narrow(candidates); len(kept) > 0 {
			candidates = kept
		}
		if len(candidates) == 1 {
			return candidates[0], nil
		}
	}
	return function.Overload{}, c.newAmbiguousError()
}

// findCandidates returns the overloads that the arguments can be coerced to.
func (c callSignature) findCandidates(env *function.Env, args []function.Arg) []function.Overload {
	var found []function.Overload
	consider := func(overloads []function.Overload) {
		for _, o := range overloads {
			if o.Name != c.name {
				continue
			}
			if more := len(args) - len(o.Params); o.Variadic && more > 0 {
				o.Params = slices.Concat(o.Params, slices.Repeat(o.Params[len(o.Params)-1:], more))
			}
			if !slices.EqualFunc(c.kinds, o.Params, acceptsArgument) {
				continue
			}
			if _, ok := resolveElementType(o.Params, args); ok {
				found = append(found, o)
			}
		}
	}
	consider(overloadsByName()[c.name])
	if env != nil {
		consider(env.Extra)
	}
	return found
}

func filterCandidates(candidates []function.Overload, test func(params []column.TypeID) bool) []function.Overload {
	return slices.DeleteFunc(slices.Clone(candidates), func(o function.Overload) bool { return !test(o.Params) })
}

// keepBestMatches keeps the candidates with the most parameters that match their argument.
func (c callSignature) keepBestMatches(candidates []function.Overload, matches func(arg, param column.TypeID) bool) []function.Overload {
	score := func(params []column.TypeID) (n int) {
		for i, param := range params {
			if matches(c.kinds[i], param) {
				n++
			}
		}
		return n
	}
	best := 0
	for _, o := range candidates {
		best = max(best, score(o.Params))
	}
	return filterCandidates(candidates, func(params []column.TypeID) bool { return score(params) == best })
}

// getOnlyKnownType returns the type that all typed arguments share, or Unknown.
func (c callSignature) getOnlyKnownType() column.TypeID {
	knownType := column.Unknown
	for _, k := range c.kinds {
		if knownType == column.Unknown {
			knownType = k
		} else if k != column.Unknown && k != knownType {
			return column.Unknown
		}
	}
	return knownType
}

// preferSameTypeOperator assumes that an operator's untyped operand has the other operand's type.
func (c callSignature) preferSameTypeOperator(candidates []function.Overload) []function.Overload {
	if !c.isOperator() {
		return nil
	}
	knownType := c.getOnlyKnownType()
	return filterCandidates(candidates, func(params []column.TypeID) bool { return slices.Equal(params, []column.TypeID{knownType, knownType}) })
}

func (c callSignature) preferExactMatches(candidates []function.Overload) []function.Overload {
	return c.keepBestMatches(candidates, func(arg, param column.TypeID) bool { return param == arg })
}

func (c callSignature) preferPreferredTypes(candidates []function.Overload) []function.Overload {
	return c.keepBestMatches(candidates, func(arg, param column.TypeID) bool { return param == arg || param == getTypeCategory(arg) })
}

// resolveUnknownByCategory assigns each untyped argument a type category: string if any candidate accepts one
// at that position, or else the category that all accept. Within it, the preferred type wins.
func (c callSignature) resolveUnknownByCategory(candidates []function.Overload) []function.Overload {
	kept := candidates
	for i, k := range c.kinds {
		if k != column.Unknown {
			continue
		}
		offered := func(test func(column.TypeID) bool) bool {
			return slices.ContainsFunc(candidates, func(o function.Overload) bool { return test(o.Params[i]) })
		}
		chosen := getTypeCategory(candidates[0].Params[i])
		if offered(column.TypeID.IsText) {
			chosen = column.Text
		} else if offered(func(param column.TypeID) bool { return getTypeCategory(param) != chosen }) {
			return nil
		}
		preferred := offered(func(param column.TypeID) bool { return param == chosen })
		kept = filterCandidates(kept, func(params []column.TypeID) bool {
			return params[i] == chosen || !preferred && getTypeCategory(params[i]) == chosen
		})
	}
	return kept
}

// resolveUnknownAsKnown assumes that the untyped arguments have the type of the typed ones.
func (c callSignature) resolveUnknownAsKnown(candidates []function.Overload) []function.Overload {
	knownType := c.getOnlyKnownType()
	return filterCandidates(candidates, func(params []column.TypeID) bool {
		return !slices.ContainsFunc(params, func(param column.TypeID) bool { return !acceptsArgument(knownType, param) })
	})
}

func (c callSignature) isOperator() bool {
	return c.name != "" && strings.Trim(c.name, "+-*/<>=~!@#%^&|`?") == "" && len(c.kinds) > 0
}

func (c callSignature) String() string {
	names := make([]string, len(c.kinds))
	for i, k := range c.kinds {
		names[i] = k.String()
	}
	if c.isOperator() {
		return strings.Join(slices.Insert(names, len(names)-1, c.name), " ")
	}
	return c.name + "(" + strings.Join(names, ", ") + ")"
}

const addCastsHint = "You might need to add explicit type casts."

func (c callSignature) newUndefinedError() error {
	if c.isOperator() {
		return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", c).
			WithHint("No operator matches the given name and argument types. " + addCastsHint)
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", c).
		WithHint("No function matches the given name and argument types. " + addCastsHint)
}

func (c callSignature) newAmbiguousError() error {
	if c.isOperator() {
		return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", c).
			WithHint("Could not choose a best candidate operator. " + addCastsHint)
	}
	return sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", c).
		WithHint("Could not choose a best candidate function. " + addCastsHint)
}
