package settings

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
)

// accessor reads and writes a parameter as text. set is nil for a read-only parameter.
type accessor struct {
	get func(*Values) string
	set func(*Values, string) *validationError
}

// validationError is the reason why a value is rejected.
type validationError struct {
	// unsupported marks a value that PostgreSQL accepts, but that this server would not honour.
	unsupported bool
	hint        string
}

func constant(value string) accessor { return accessor{get: func(*Values) string { return value }} }

// fixed is a parameter that drivers set, and that has one supported value. The value is a list of words;
// SET accepts any of those words and of the synonyms.
func fixed(value string, synonyms ...string) accessor {
	allowed := splitWords(value + "," + strings.Join(synonyms, ","))
	return accessor{constant(value).get, func(_ *Values, input string) *validationError {
		if slices.ContainsFunc(splitWords(input), func(word string) bool { return !slices.Contains(allowed, word) }) {
			return &validationError{unsupported: true, hint: "The only supported value is " + value + "."}
		}
		return nil
	}}
}

func splitWords(list string) []string {
	return strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// typedField is a parameter that is stored in a field of Values.
func typedField[T any](field func(*Values) *T, parse func(string) (T, *validationError), format func(T) string) accessor {
	return accessor{
		get: func(v *Values) string { return format(*field(v)) },
		set: func(v *Values, value string) (invalid *validationError) {
			*field(v), invalid = parse(value)
			return invalid
		},
	}
}

func stringField(field func(*Values) *string, parse func(string) (string, *validationError)) accessor {
	return typedField(field, parse, func(value string) string { return value })
}

// noOpSetting is a parameter that can be set and shown, but has no effect.
func noOpSetting(name, description, initial string, parse func(string) (string, *validationError)) parameter {
	get := func(v *Values) string {
		if value, isSet := v.noOpValues[name]; isSet {
			return value
		}
		return initial
	}
	set := func(v *Values, input string) (invalid *validationError) {
		values := map[string]string{}
		maps.Copy(values, v.noOpValues)
		values[name], invalid = parse(input)
		v.noOpValues = values
		return invalid
	}
	return parameter{name: name, description: description, accessor: accessor{get, set}}
}

// normalize returns a parser whose result is the canonical text of the value.
func normalize[T any](parse func(string) (T, *validationError), format func(T) string) func(string) (string, *validationError) {
	return func(input string) (string, *validationError) {
		value, invalid := parse(input)
		return format(value), invalid
	}
}

func parseAnyText(value string) (string, *validationError) { return value, nil }

func parseEnum(choices ...string) func(string) (string, *validationError) {
	return func(value string) (string, *validationError) {
		if value = strings.ToLower(value); slices.Contains(choices, value) {
			return value, nil
		}
		return "", &validationError{hint: "Available values: " + strings.Join(choices, ", ") + "."}
	}
}

func isolationField(field func(*Values) *string) accessor {
	return stringField(field, func(value string) (string, *validationError) {
		if strings.EqualFold(value, "serializable") {
			return "", &validationError{unsupported: true, hint: "REPEATABLE READ gives snapshot isolation."}
		}
		return parseEnum(RepeatableRead, readCommitted, readUncommitted)(value)
	})
}

func boolField(field func(*Values) *bool) accessor { return typedField(field, parseBool, formatBool) }

func durationField(field func(*Values) *time.Duration) accessor {
	return typedField(field, parseDuration, formatDuration)
}

func formatIsSuperuser(v *Values) string { return formatBool(v.Identity.RoleIsSuperuser) }

func formatRole(v *Values) string {
	if v.Identity.RoleID == v.Identity.UserID {
		return "none"
	}
	return v.Identity.Role
}

// sessionAuthorization accepts only the session user, and then resets the current role.
func sessionAuthorization() accessor {
	return accessor{
		get: func(v *Values) string { return v.Identity.User },
		set: func(v *Values, input string) *validationError {
			identity := &v.Identity
			if input != identity.User {
				return &validationError{unsupported: true, hint: "Use SET ROLE."}
			}
			identity.RoleID, identity.Role, identity.RoleIsSuperuser = identity.UserID, identity.User, identity.UserIsSuperuser
			return nil
		},
	}
}
