package session

import (
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// Statement is a prepared statement. It holds no plan: each execution is planned with its arguments.
type Statement struct {
	Params []column.Type
	// Fields are the columns that the statement returns.
	Fields []column.Field

	returnsRows, fromSQL bool
	created              time.Time
	text                 string
	// tree is nil if the text holds no statement.
	tree sql.Statement
	// bytes estimates the memory of text and tree.
	bytes int64
}

// ReturnsRows reports whether the statement has a result, which may be one without columns.
func (s *Statement) ReturnsRows() bool { return s.returnsRows }

// statementSet has a session's prepared statements. PREPARE and the protocol's Parse share its names.
type statementSet map[string]*Statement

func (set statementSet) find(name string) (*Statement, error) {
	if statement := set[name]; statement != nil {
		return statement, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, `prepared statement "%s" does not exist`, name)
}

func (set statementSet) checkNewName(name string) error {
	if set[name] != nil {
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	return checkObjectCount(name, len(set), "prepared statements")
}

// deallocate runs DEALLOCATE. An empty name means ALL.
func (set statementSet) deallocate(name string) (string, error) {
	if name == "" {
		clear(set)
		return "DEALLOCATE ALL", nil
	}
	_, err := set.find(name)
	delete(set, name)
	return "DEALLOCATE", err
}

// resolveExecute returns the statement that an EXECUTE names, and any other statement unchanged.
func (set statementSet) resolveExecute(tree sql.Statement) (sql.Statement, error) {
	execute, isExecute := tree.(*sql.Execute)
	if !isExecute {
		return tree, nil
	}
	statement, err := set.find(execute.Name)
	if err != nil {
		return nil, err
	}
	if _, isNested := statement.tree.(*sql.Execute); isNested || statement.tree == nil {
		return nil, sqlerr.Unsupported("EXECUTE of this statement")
	}
	return statement.tree, nil
}
