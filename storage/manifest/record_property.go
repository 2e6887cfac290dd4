package manifest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// Roles, grants, comments and standalone sequences are stored as objectRecords of propertyRecordKind. The record's
// Name is one of these, and its Value is the comment or one of the records below as JSON.
const (
	rolesProperty   = "roles"
	aclProperty     = "acl"
	commentProperty = "comment"
	// sequencePropertyPrefix is followed by the sequence's name.
	sequencePropertyPrefix = "sequence "
)

type rolesRecord struct {
	List   []roleRecord `json:"List"`
	NextID uint32       `json:"NextID"`
}

// roleRecord converts to and from rbac.Role.
type roleRecord struct {
	ID              uint32   `json:"ID"`
	Name            string   `json:"Name"`
	Superuser       bool     `json:"Superuser"`
	Login           bool     `json:"Login"`
	CreateRole      bool     `json:"CreateRole"`
	CreateDB        bool     `json:"CreateDB"`
	Inherit         bool     `json:"Inherit"`
	ConnectionLimit int      `json:"ConnectionLimit"`
	Verifier        string   `json:"Verifier"`
	MemberOf        []uint32 `json:"MemberOf"`
}

type aclRecord struct {
	Owner uint32 `json:"Owner"`
	// Grants is null for the default privileges, and empty for none.
	Grants map[uint32]rbac.Privileges `json:"Grants"`
}

type standaloneSequenceRecord struct {
	Start   int64  `json:"start"`
	Step    int64  `json:"step"`
	Owner   uint32 `json:"owner"`
	TableID uint64 `json:"table,omitzero"`
	Column  string `json:"column,omitzero"`
}

var propertyFormat = json.JoinOptions(
	json.Deterministic(true), json.FormatNilMapAsNull(true), json.FormatNilSliceAsNull(true),
	jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true),
)

func encodeProperty(object catalog.Object) objectRecord {
	key := object.Key()
	r := objectRecord{Kind: propertyRecordKind, Schema: key.Schema, Owner: key.ParentID}
	switch o := object.(type) {
	case *catalog.Comment:
		r.Name, r.Column, r.Value = commentProperty, o.Target.Column, o.Text
	case *catalog.Grant:
		r.Name, r.Value = aclProperty, marshalProperty(aclRecord{o.ACL.Owner, o.ACL.Grants})
	case *catalog.RoleSet:
		list := sliceutil.Map(o.Roles.List, func(role *rbac.Role) roleRecord { return roleRecord(*role) })
		r.Name, r.Value = rolesProperty, marshalProperty(rolesRecord{list, o.Roles.NextID})
	case *catalog.StandaloneSequence:
		r.Name, r.Value = sequencePropertyPrefix+o.Name.Name, marshalProperty(standaloneSequenceRecord{o.Start, o.Step, o.Owner, o.TableID, o.Column})
	default:
		panic(fmt.Sprintf("manifest: no record for objects of type %T", object))
	}
	return r
}

func marshalProperty(record any) string {
	text, _ := json.Marshal(record, propertyFormat) // Numbers and strings always encode.
	return string(text)
}

func decodeProperty(id uint64, r objectRecord) (catalog.Object, error) {
	target := catalog.Target{Schema: r.Schema, ID: r.Owner, Column: r.Column}
	switch sequenceName, isSequence := strings.CutPrefix(r.Name, sequencePropertyPrefix); {
	case r.Name == commentProperty:
		return &catalog.Comment{ID: id, Target: target, Text: r.Value}, nil
	case r.Name == aclProperty:
		acl, err := unmarshalProperty[aclRecord](r)
		return &catalog.Grant{ID: id, Target: target, ACL: rbac.ACL{Owner: acl.Owner, Grants: acl.Grants}}, err
	case r.Name == rolesProperty:
		roles, err := unmarshalProperty[rolesRecord](r)
		list := sliceutil.Map(roles.List, func(role roleRecord) *rbac.Role { return new(rbac.Role(role)) })
		return &catalog.RoleSet{ID: id, Roles: &rbac.Roles{List: list, NextID: roles.NextID}}, err
	case isSequence:
		s, err := unmarshalProperty[standaloneSequenceRecord](r)
		return &catalog.StandaloneSequence{
			ID: id, SchemaID: r.Owner, Name: catalog.Name{Schema: r.Schema, Name: sequenceName},
			Start: s.Start, Step: s.Step, Owner: s.Owner, TableID: s.TableID, Column: s.Column,
		}, err
	default:
		return nil, fmt.Errorf("object %d is the unknown property %q", id, r.Name)
	}
}

func unmarshalProperty[T any](r objectRecord) (record T, err error) {
	if err = json.Unmarshal([]byte(r.Value), &record); err != nil {
		err = fmt.Errorf("cannot decode property %q of object %d: %w", r.Name, r.Owner, err)
	}
	return record, err
}
