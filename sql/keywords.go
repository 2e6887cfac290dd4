package sql

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Keyword is a word of the grammar. Category is "U" if it is unreserved, "C" if it may name anything
// but a function or a type, "T" if it may name only those, and "R" if it is reserved.
type Keyword struct{ Word, Category string }

// Keywords returns them all, in order.
func Keywords() (all []Keyword) {
	for _, token := range slices.Sorted(maps.Values(pg.Token_name)) {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		if scan, err := pg.Scan(word); err == nil && scan.Tokens[0].KeywordKind != pg.KeywordKind_NO_KEYWORD {
			all = append(all, Keyword{word, scan.Tokens[0].KeywordKind.String()[:1]})
		}
	}
	return all
}
