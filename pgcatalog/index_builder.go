package pgcatalog

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"sync"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// indexBuilder adds the objects of a snapshot to an objectIndex, and assigns their OIDs.
type indexBuilder struct {
	session  Session
	snapshot *catalog.Snapshot
	objects  *objectIndex
	// derivedOIDs has the hash values that deriveOID has assigned.
	derivedOIDs map[uint32]bool
}

func buildObjectIndex(session Session, snapshot *catalog.Snapshot) *objectIndex {
	b := indexBuilder{session: session, snapshot: snapshot, derivedOIDs: map[uint32]bool{}, objects: &objectIndex{
		relationByOID: map[uint32]*relation{}, constraintByOID: map[uint32]*constraint{},
		routines: sync.OnceValue(func() []*routine { return listRoutines(session) }),
	}}
	b.addSystemObjects()
	b.addStoredSchemas()
	b.addStoredRelations()
	return b.objects
}

func (b *indexBuilder) addSchema(oid uint32, name string, acl rbac.ACL) *schema {
	b.objects.schemas = append(b.objects.schemas, &schema{oid: oid, name: name, acl: acl, relations: map[string]*relation{}, sequenceNames: map[string]bool{}})
	return b.objects.schemas[len(b.objects.schemas)-1]
}

func (b *indexBuilder) addRelation(r *relation) *relation {
	b.objects.relations, b.objects.relationByOID[r.oid] = append(b.objects.relations, r), r
	if r.schema.relations[r.name] == nil {
		r.schema.relations[r.name] = r
	}
	return r
}

func (b *indexBuilder) addSystemObjects() {
	grantToPublic := func(kind rbac.Kind, privilege rbac.Privileges) rbac.ACL {
		return rbac.ACL{Kind: kind, Owner: rbac.BootstrapSuperuser}.WithGrant(rbac.Public, privilege, 0)
	}
	readable, viewOID := grantToPublic(rbac.Relation, rbac.Select), uint32(firstViewOID)
	add := func(s *schema, d *systemRelation) {
		viewOID++
		b.addRelation(&relation{
			oid: cmp.Or(d.oid, viewOID), schema: s, name: d.name, kind: ifElse(d.oid != 0, tableKind, viewKind),
			columns: fieldsToColumns(d.columns.fields), acl: readable,
		})
	}
	system := b.addSchema(systemSchemaOID, SystemSchema, grantToPublic(rbac.Schema, rbac.Usage))
	b.addSchema(informationSchemaOID, InformationSchema, system.acl)
	for _, s := range b.objects.schemas {
		for _, d := range systemRelations[s.name] {
			add(s, d)
		}
	}
	for _, name := range b.session.ServerRelations() {
		add(system, &systemRelation{name: name})
	}
}

func (b *indexBuilder) addStoredSchemas() {
	for _, name := range b.snapshot.Schemas() {
		if catalog.IsTemporarySchema(name) && name != b.session.TemporarySchema() {
			continue
		}
		acl := b.snapshot.ACL(catalog.ObjectAddress{Schema: name})
		b.addSchema(ifElse(name == catalog.PublicSchema, publicSchemaOID, catalog.OID(b.snapshot.SchemaID(name))), name, acl)
	}
}

func (b *indexBuilder) addStoredRelations() {
	var tables []*relation
	for _, stored := range b.snapshot.Relations() {
		var r *relation
		switch s := stored.(type) {
		case *catalog.Table:
			r = &relation{oid: catalog.OID(s.ID), schema: b.objects.findSchema(s.Schema), name: s.Name, kind: tableKind, columns: s.Columns, table: s}
		case *catalog.View:
			r = &relation{oid: catalog.OID(s.ID), schema: b.objects.findSchema(s.Schema), name: s.Name, kind: viewKind, columns: fieldsToColumns(s.Fields), view: s}
		}
		if r == nil || r.schema == nil {
			continue
		}
		r.acl = b.snapshot.ACL(r.address())
		if b.addRelation(r); r.table != nil {
			tables = append(tables, r)
		} else {
			r.ruleOID = b.deriveOID(r, "rule", viewRule)
		}
	}
	for _, table := range tables {
		b.addKeys(table)
		for _, c := range table.columns {
			if c.Sequence != nil {
				table.schema.sequenceNames[c.Sequence.Name] = true
			}
		}
	}
	for _, table := range tables {
		b.addSequences(table)
		table.defaultOIDs = sliceutil.Map(table.columns, func(c catalog.Column) uint32 {
			if c.Default == "" && c.Sequence == nil {
				return 0
			}
			return b.deriveOID(table, "default", c.Name)
		})
	}
}

func (b *indexBuilder) addKeys(table *relation) {
	for _, key := range table.table.Keys {
		i := b.addIndex(table, key.Name, key.Columns)
		if i.unique, i.primary = true, key.Primary; !key.IndexOnly {
			b.addConstraint(table, key.Name, ifElse(key.Primary, primaryKeyConstraint, uniqueConstraint), key.Columns).index = i
		}
	}
	for _, declared := range table.table.Indexes {
		b.addIndex(table, declared.Name, declared.Columns)
	}
	for _, declared := range table.table.Checks {
		b.addConstraint(table, declared.Name, checkConstraint, declared.Columns).condition = declared.Text
	}
}

func (b *indexBuilder) addIndex(table *relation, name string, columns []int) *index {
	i := &index{tableRelation: table, attributeNumbers: toAttributeNumbers(columns)}
	i.relation = b.addRelation(&relation{
		oid: b.deriveOID(table, "index", name), schema: table.schema, name: name, kind: indexKind, index: i,
		columns: sliceutil.Map(columns, func(c int) catalog.Column { return catalog.Column{Field: table.columns[c].Field} }),
	})
	i.acl.Owner, table.indexes = table.acl.Owner, append(table.indexes, i)
	return i
}

func (b *indexBuilder) addConstraint(table *relation, name, kind string, columns []int) *constraint {
	c := &constraint{oid: b.deriveOID(table, "constraint", name), name: name, kind: kind, tableRelation: table, attributeNumbers: toAttributeNumbers(columns)}
	table.constraints, b.objects.constraintByOID[c.oid] = append(table.constraints, c), c
	return c
}

func (b *indexBuilder) addSequences(table *relation) {
	table.sequences = make([]*sequence, len(table.columns))
	for i, c := range table.columns {
		if c.Sequence == nil {
			continue
		}
		s := &sequence{Sequence: c.Sequence, typeID: c.Type.ID, tableRelation: table, column: c.Name, relation: b.addRelation(&relation{
			oid: b.deriveOID(table, "sequence", c.Name), schema: table.schema, name: chooseSequenceName(table, c), kind: sequenceKind,
			columns: fieldsToColumns(sequenceColumns.fields),
		})}
		s.acl.Owner = table.acl.Owner
		table.sequences[i], b.objects.sequences = s, append(b.objects.sequences, s)
	}
}

// chooseSequenceName returns an unused name of at most 63 bytes.
func chooseSequenceName(table *relation, c catalog.Column) string {
	if given := c.Sequence.Name; given != "" && table.schema.relations[given] == nil {
		return given
	}
	for n := 0; ; n++ {
		stem, suffix := table.name+"_"+c.Name, "_seq"+ifElse(n > 0, strconv.Itoa(n), "")
		maxStemBytes := int(column.Name.Size()) - 1 - len(suffix)
		if name := strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "") + suffix; table.schema.relations[name] == nil && !table.schema.sequenceNames[name] {
			return name
		}
	}
}

// deriveOID returns an OID for a part of a relation that has no ID of its own. A hash keeps it stable
// from one statement to the next, whatever else is created or dropped.
func (b *indexBuilder) deriveOID(owner *relation, kind, name string) uint32 {
	oid := crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s %s", owner.oid, kind, name)) % catalog.DerivedOIDs
	for b.derivedOIDs[oid] {
		oid = (oid + 1) % catalog.DerivedOIDs
	}
	b.derivedOIDs[oid] = true
	return catalog.DerivedOIDs + oid
}
