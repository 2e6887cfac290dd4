package sql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

// maxDepth bounds the height of a statement's tree. The C parser walks its tree by recursion, and
// overflowing its stack would end the process.
const maxDepth = 2500

func newDepthError() *sqlerr.Error {
	return sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded").
		WithHint("A statement may nest about %d operators, joins or set operations.", maxDepth)
}

// nestingLevel bounds the tree height of the tokens between a pair of brackets, or between CASE and END.
type nestingLevel struct {
	isCase bool
	// chainLength counts joins and set operators, which nest across commas.
	chainLength int
	// operators counts the operators of the current list item, and inner is the height of its highest bracket.
	operators, inner int
	// maxItemHeight is the greatest height of the finished items.
	maxItemHeight int
	// openBetweens counts the BETWEENs that await their AND, which does not end an item.
	openBetweens int
}

func (l *nestingLevel) height() int {
	return l.chainLength + max(l.maxItemHeight, l.operators+l.inner) + 1
}

func (l *nestingLevel) endItem() {
	l.maxItemHeight = max(l.maxItemHeight, l.operators+l.inner)
	l.operators, l.inner = 0, 0
}

// nestingStack are the open brackets, outermost first.
type nestingStack []nestingLevel

func (s nestingStack) top() *nestingLevel { return &s[len(s)-1] }

func (s *nestingStack) close() {
	if len(*s) == 1 {
		return
	}
	closed := *s.top()
	*s = (*s)[:len(*s)-1]
	if closed.isCase {
		// CASE and END may have been column labels, in which case the joins between them belong to the outer
		// level.
		s.top().chainLength += closed.chainLength
		closed.chainLength = 0
	}
	s.top().inner = max(s.top().inner, closed.height())
}

func (s *nestingStack) closeCases() {
	for s.top().isCase {
		s.close()
	}
}

func (s *nestingStack) add(token pg.Token) {
	top := s.top()
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_PARAM, pg.Token_ASCII_46:
	case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
		*s = append(*s, nestingLevel{isCase: token == pg.Token_CASE})
	case pg.Token_ASCII_41, pg.Token_ASCII_93:
		s.closeCases()
		s.close()
	case pg.Token_END_P:
		if top.isCase {
			s.close()
		}
	case pg.Token_ASCII_59:
		s.closeCases()
		if len(*s) == 1 && s.top().height() <= maxDepth {
			*s.top() = nestingLevel{}
		}
	case pg.Token_JOIN, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		top.chainLength++
		top.endItem()
	case pg.Token_BETWEEN:
		top.openBetweens++
		top.operators++
	case pg.Token_AND:
		if top.openBetweens > 0 {
			top.openBetweens--
		} else {
			top.endItem()
		}
	case pg.Token_ASCII_44, pg.Token_OR, pg.Token_WHEN, pg.Token_THEN, pg.Token_ELSE:
		top.endItem()
	default:
		top.operators++
	}
}

// checkDepth bounds the tree's height from the tokens alone, counting every symbol and keyword as
// an operator. Lists, and chains of AND or OR, are flat however long they are.
func checkDepth(text string) error {
	if len(text) < maxDepth {
		return nil
	}
	scan, err := pg.Scan(text)
	if err != nil {
		return parseError(text, err)
	}
	open, afterDot := nestingStack{{}}, false
	for _, token := range scan.Tokens {
		if token.Token == pg.Token_SQL_COMMENT || token.Token == pg.Token_C_COMMENT {
			continue
		}
		if !afterDot { // where even a keyword is a name
			open.add(token.Token)
		}
		afterDot = token.Token == pg.Token_ASCII_46
		if len(open)+open.top().height() > maxDepth {
			return newDepthError().At(position(token.Start))
		}
	}
	return nil
}
