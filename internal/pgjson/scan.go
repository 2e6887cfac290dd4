package pgjson

import (
	"iter"
)

// The functions in this file scan text that has passed Check. They return substrings of it, without
// surrounding whitespace, and allocate nothing.

// Whitespace is the characters that JSON allows between tokens.
const Whitespace = " \t\r\n"

// GetTypeName returns the type of value as json_typeof names it.
func GetTypeName(value string) string {
	switch trimWhitespace(value)[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	default:
		return "number"
	}
}

// IsContainer reports whether value, which has no leading whitespace, is an array or an object.
func IsContainer(value string) bool { return value[0] == '{' || value[0] == '[' }

// Children yields an array's elements, or an object's quoted keys and values alternately. A scalar has none.
func Children(value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		value := trimWhitespace(value)
		if !IsContainer(value) {
			return
		}
		for start := 1; start < len(value); {
			end := findChildEnd(value, start)
			if child := trimWhitespace(value[start:end]); child == "" || !yield(child) {
				return
			}
			start = end + 1
		}
	}
}

// Members yields an object's quoted keys with their values.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		key := ""
		for child := range Children(object) {
			switch {
			case key == "":
				key = child
			case !yield(key, child):
				return
			default:
				key = ""
			}
		}
	}
}

// findChildEnd returns the index of the comma, colon or closing bracket that ends the child at container[start:].
func findChildEnd(container string, start int) int {
	depth := 0
	for i := start; i < len(container); i++ {
		switch container[i] {
		case '"':
			i = FindClosingQuote(container, i)
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
	return len(container)
}

// FindClosingQuote returns the index of the quote that ends the string opened at text[start]. text need
// not be valid; if the string is unterminated, the result is at least len(text).
func FindClosingQuote(text string, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// trimWhitespace is strings.Trim with Whitespace, the only bytes up to the space that valid JSON has
// outside strings. It is several times faster for short values.
func trimWhitespace(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}
