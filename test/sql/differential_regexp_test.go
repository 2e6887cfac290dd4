package sqltest

import (
	"fmt"
	"strings"
	"testing"
)

// generatePattern returns a valid regular expression with groups nested up to depth.
func (c *comparison) generatePattern(depth int) string {
	pattern := c.concatenate(4, func() string {
		quantifier := c.pick(`            *  *  +  +  ?  *?  +?  ??  {2}  {0}  {1}?  {1,1}  {1,1}?  {0,2}  {0,3}?  {1,3}  {2,}  {1,2}?`)
		switch n := c.IntN(12); {
		case n == 0:
			return c.pick(`^  $  \y  \Y  \m  \M  \A  \Z`)
		case n < 6 && depth > 0:
			return c.pick(`(  (  (  (?:`) + c.generatePattern(depth-1) + ")" + quantifier
		default:
			return c.pick(`a  a  a  b  b  c  ab  A  é  .  .  [ab]  [^a]  \w  \W  \s  \n`) + quantifier
		}
	})
	if c.IntN(4) == 0 {
		pattern += "|" + c.generatePattern(depth)
	}
	return pattern
}

// generateSubjects returns a table t with the columns id and s.
func (c *comparison) generateSubjects(chars []string) string {
	rows := make([]string, 8)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, '%s')", i, c.concatenate(i+2, func() string { return c.pickOne(chars...) }))
	}
	return "(VALUES " + strings.Join(rows, ", ") + ") t (id, s)"
}

func TestDifferentialRegexpCaptures(t *testing.T) {
	c := newComparison(t)
	calls := []string{
		`regexp_match(s, $p, '$f'), regexp_like(s, $p, '$f')`,
		`regexp_matches(s, $p, '$fg')`,
		`regexp_replace(s, $p, '<\&|\1|\2|\3>', '$fg'), regexp_split_to_array(s, $p, '$f')`,
		`regexp_instr(s, $p, 2, 1, 0, '$f', 1), regexp_instr(s, $p, 1, 2, 1, '$f', 2), regexp_count(s, $p, 3, '$f')`,
		`regexp_substr(s, $p, 2, 1, '$f', 2), substring(s FROM $p), s ~* $p`,
	}
	for i := range *differentialCases {
		pattern := c.generatePattern(1 + c.IntN(2))
		if len(pattern) > 80 { // PostgreSQL can take minutes to compile a longer one.
			continue
		}
		call := strings.NewReplacer("$p", "'"+pattern+"'", "$f", c.pick(`      i  n  p  w`)).Replace(calls[i%len(calls)])
		c.compareQuery(fmt.Sprintf("SELECT s, %s FROM %s", call, c.generateSubjects(strings.Split("aaaaabbbcAé \n", ""))))
	}
}

func TestDifferentialRegexpSyntax(t *testing.T) {
	c := newComparison(t)
	const tokens = `a  b  B  z  1  2  é  -  -  ^  $  .  |  *  +  ?  {  }  ,  {1  {256}  (  )  (?:  (?#  [  [  [^  ]  ]  ]  #  :  =  \  \\  \]` +
		`  \d  \D  \W  \S  \b  \B  \e  \y  \q  \é  \x61  \u0062  \U0000007A  \cJ  \0  \55  \141  \777  [:alpha:]  [:upper:]  [:punct:]  [:x:]  [.a.]  [=b=]  [[:<:]]`
	for range *differentialCases {
		pattern := c.pick(`                    (?i)  (?x)  (?q)  (?nc)  (?z)  ***=  ***:`) +
			c.concatenate(6, func() string { return c.pick(tokens) + c.pick("                \n  \t") })
		c.compareQuery(fmt.Sprintf("SELECT s, regexp_replace(s, '%s', '<\\&>', 'g%s') FROM %s",
			pattern, c.pick(`        i  n  x  q  qn  xt`), c.generateSubjects(strings.Split("abBz12é-^.{},[]#\\ \n", ""))), "0A000")
	}
}

func TestDifferentialSimilarTo(t *testing.T) {
	c := newComparison(t)
	for range *differentialCases {
		pattern := c.concatenate(7, func() string {
			return c.pick(`a  a  b  %  %  %  _  _  #"  #"  #%  (a|ab)  |  *  +  ?  {2}  .  \  [ab]  [^a]  [  ]  ^  [[:alpha:]%]`)
		})
		c.compareQuery(fmt.Sprintf("SELECT s, s SIMILAR TO '%[1]s' ESCAPE '#', substring(s SIMILAR '%[1]s' ESCAPE '#') FROM %[2]s",
			pattern, c.generateSubjects(strings.Split(`aaaabbb%.\]`, ""))), "0A000")
	}
}
