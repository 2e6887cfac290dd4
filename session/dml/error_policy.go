package dml

import (
	"strings"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/privileges"
)

// integrityViolationClass is the SQLSTATE class of constraint violations.
const integrityViolationClass = "23"

// ErrorPolicy records what a transaction has written, as far as that changes how its constraint violations are
// reported. The zero value is for a new transaction.
type ErrorPolicy struct {
	// hasUpsert is set by ON CONFLICT.
	hasUpsert bool
	// hasUnreadableWrite is set by a write to a table on which the role lacks SELECT.
	hasUnreadableWrite bool
}

// FilterWriteError must be called with the outcome of each write to table. If the role may not read the table,
// the values of a violating row are removed from err, and from the transaction's later conflict errors.
func (p *ErrorPolicy) FilterWriteError(checker *auth.Checker, table *catalog.Table, err error) error {
	if checker.HasPrivilege(privileges.ObjectOf(table), rbac.Select) {
		return err
	}
	p.hasUnreadableWrite = true
	return redactRowValues(err)
}

// FilterConflictError takes the outcome of a refresh or a commit. After ON CONFLICT, a duplicate of a concurrently
// committed key becomes a serialization failure, because a retry would handle it.
func (p *ErrorPolicy) FilterConflictError(err error) error {
	if p.hasUnreadableWrite {
		err = redactRowValues(err)
	}
	if err == nil || !p.hasUpsert || sqlerr.From(err).Code != sqlerr.UniqueViolation {
		return err
	}
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent insert").
		WithDetail("%s", sqlerr.From(err).Detail).WithHint("The transaction might succeed if retried.")
}

func redactRowValues(err error) error {
	if err == nil || !strings.HasPrefix(string(sqlerr.From(err).Code), integrityViolationClass) {
		return err
	}
	return sqlerr.From(err).WithDetail("")
}
