package sql

import (
	"strings"
	"testing"
)

func TestOnlyTokensCountTowardsTheSize(t *testing.T) {
	many := strings.Repeat("1,", 2_500_001)
	for around, accepted := range map[string]bool{
		`SELECT 'it''s @'`: true, `SELECT "t".x, $1, '@'`: true, `SELECT @`: false, `SELECT 'a', @ 'b'`: false, `SELECT ' @`: false,
		"SELECT -- it's\n @ -- '": false, `SELECT /* ' */ @ /* ' */`: false, `SELECT E'\'', @ ''`: false, `SELECT $$'$$, @ $a$'$a$`: false,
	} {
		if err := CheckSize(strings.Replace(around, "@", many, 1)); (err == nil) != accepted {
			t.Errorf("%s: got %v", around, err)
		}
	}
}
