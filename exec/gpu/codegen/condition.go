package codegen

import "strings"

// A condition is a C++ boolean expression that is a name, a call or parenthesised. The functions in
// this file fold the two constant conditions.
const (
	alwaysTrue  = "true"
	alwaysFalse = "false"
)

func not(condition string) string {
	switch condition {
	case alwaysTrue:
		return alwaysFalse
	case alwaysFalse:
		return alwaysTrue
	default:
		return "!" + condition
	}
}

func and(conditions ...string) string { return joinConditions(conditions, " && ", alwaysTrue) }
func or(conditions ...string) string  { return joinConditions(conditions, " || ", alwaysFalse) }

func joinConditions(conditions []string, operator, identity string) string {
	operands := make([]string, 0, 4)
	for _, condition := range conditions {
		if condition == not(identity) {
			return condition
		} else if condition != identity {
			operands = append(operands, condition)
		}
	}
	switch len(operands) {
	case 0:
		return identity
	case 1:
		return operands[0]
	default:
		return "(" + strings.Join(operands, operator) + ")"
	}
}
