// Package schema names the columns of files, and allocates batches for them.
package schema

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsqld/gsqld/column"
)

// maxNameBytes is how much of a name SQL keeps.
const maxNameBytes = 63

// DeduplicateNames returns fields that could be a table's: a name is truncated as SQL truncates it, and
// gets a suffix if it then repeats an earlier one. Valid, unique names are unchanged.
func DeduplicateNames(fields []column.Field) []column.Field {
	written, specified := map[string]bool{}, map[string]bool{}
	for _, field := range fields {
		written[field.Name] = true
	}
	renamed := slices.Clone(fields)
	for i, field := range fields {
		name := truncateWithSuffix(field.Name, "")
		for n := 2; specified[name] || name != field.Name && written[name]; n++ {
			name = truncateWithSuffix(field.Name, "_"+strconv.Itoa(n))
		}
		renamed[i].Name, specified[name] = name, true
	}
	return renamed
}

func truncateWithSuffix(name, suffix string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes-len(suffix))], "") + suffix
}

// ShortenName replaces the end of a very long name with a digest. That bounds the memory that a schema
// retains, and keeps different names different. It returns its own results unchanged.
func ShortenName(name string) string {
	const maxRetainedBytes = 512
	if len(name) <= maxRetainedBytes {
		return name
	}
	return fmt.Sprintf("%s...%x", column.TruncateName(name), sha256.Sum256([]byte(name)))
}

// NameColumns gives a name to each column that lacks one, and a suffix to each repeated name.
func NameColumns(header []string) []string {
	names, taken := make([]string, len(header)), map[string]bool{}
	for i, text := range header {
		base := strings.Clone(ShortenName(strings.TrimSpace(text)))
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		}
		names[i] = base
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprintf("%s_%d", base, n)
		}
		taken[names[i]] = true
	}
	return names
}
