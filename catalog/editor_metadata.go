package catalog

import (
	"fmt"
	"unicode/utf8"

	"github.com/gsqld/gsqld/catalog/rbac"
)

// SetRoles replaces all roles.
func (e *Editor) SetRoles(roles *rbac.Roles) {
	e.snapshot = e.snapshot.With(&RoleSet{e.nextID(), roles})
}

// SetACL replaces the ACL of the database, a schema or a relation.
func (e *Editor) SetACL(address ObjectAddress, acl rbac.ACL) error {
	address.Column = ""
	if err := e.checkAddressExists(address); err != nil {
		return err
	}
	e.snapshot = e.snapshot.With(&Grant{e.nextID(), e.snapshot.resolve(address), acl})
	return nil
}

// SetComment replaces the comment on address, or removes it if text is empty.
func (e *Editor) SetComment(address ObjectAddress, text string) error {
	if err := e.checkAddressExists(address); err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("comment %q is not valid UTF-8", text)
	}
	if comment := (&Comment{e.nextID(), e.snapshot.resolve(address), text}); text == "" {
		e.snapshot = e.snapshot.Without(comment.Key())
	} else {
		e.snapshot = e.snapshot.With(comment)
	}
	return nil
}

// PutSequence sets the ID and SchemaID of sequence and stores it, replacing any with the same name.
func (e *Editor) PutSequence(sequence StandaloneSequence) error {
	if err := e.checkSchemaExists(sequence.Name.Schema); err != nil {
		return err
	}
	sequence.ID, sequence.SchemaID = e.nextID(), e.snapshot.SchemaID(sequence.Name.Schema)
	e.snapshot = e.snapshot.With(&sequence)
	return nil
}

// DropSequence drops the standalone sequence with name, if there is one.
func (e *Editor) DropSequence(name Name) {
	if sequence := e.snapshot.Sequence(name); sequence != nil {
		e.snapshot = e.snapshot.Without(sequence.Key())
	}
}

func (e *Editor) checkAddressExists(address ObjectAddress) error {
	switch relation := e.snapshot.Get(relationKey(Name{address.Schema, address.Relation})); {
	case address == ObjectAddress{}:
		return nil
	case address == ObjectAddress{Schema: address.Schema}:
		return e.checkSchemaExists(address.Schema)
	case relation == nil:
		return &NotFoundError{Kind: KindRelation, Name: address.Relation}
	case address.Column != "" && !hasColumn(relation, address.Column):
		return &NotFoundError{Kind: KindColumn, Name: address.Column, Relation: address.Relation}
	default:
		return nil
	}
}
