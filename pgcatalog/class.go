package pgcatalog

import (
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// The OIDs of the catalogs whose objects can have comments, and of the access methods.
const (
	classOID     = 1259
	namespaceOID = 2615
	databasesOID = 1262
	heapOID      = 2
	btreeOID     = 403
)

// pageBytes is the size of PostgreSQL's pages, in which relpages counts.
const pageBytes = 8192

// classRelations list the schemas, and the relations with their columns.
var classRelations = []*systemRelation{
	{"pg_namespace", namespaceOID, Declare(`oid oid, nspname name, nspowner oid, nspacl _aclitem`), buildNamespaceRows},
	{"pg_class", classOID, Declare(`oid oid, relname name, relnamespace oid, reltype oid, reloftype oid, relowner oid, relam oid,
		relfilenode oid, reltablespace oid, relpages int4=0, reltuples float4=-1, relallvisible int4=0, reltoastrelid oid,
		relhasindex bool, relisshared bool, relpersistence char, relkind char, relnatts int2, relchecks int2=0, relhasrules bool,
		relhastriggers bool, relhassubclass bool, relrowsecurity bool, relforcerowsecurity bool, relispopulated bool=t,
		relreplident char=n, relispartition bool, relrewrite oid, relfrozenxid xid, relminmxid xid, relacl _aclitem,
		reloptions _text, relpartbound pg_node_tree`), buildClassRows},
	{"pg_attribute", 1249, Declare(`attrelid oid, attname name, atttypid oid, attstattarget int4=-1, attlen int2, attnum int2,
		attndims int4, attcacheoff int4=-1, atttypmod int4, attbyval bool, attalign char, attstorage char, attcompression char,
		attnotnull bool, atthasdef bool, atthasmissing bool, attidentity char, attgenerated char, attisdropped bool,
		attislocal bool=t, attinhcount int4=0, attcollation oid, attacl _aclitem, attoptions _text, attfdwoptions _text,
		attmissingval _text`), buildAttributeRows},
	{"pg_attrdef", defaultsOID, Declare(`oid oid, adrelid oid, adnum int2, adbin pg_node_tree`), buildDefaultRows},
	{"pg_description", 2609, Declare(`objoid oid, classoid oid, objsubid int4=0, description text`), buildDescriptionRows},
	{"pg_am", 2601, Declare(`oid oid, amname name, amhandler regproc, amtype char`), func(*catalogState) []Row {
		return []Row{{"oid": heapOID, "amname": "heap", "amtype": "t"}, {"oid": btreeOID, "amname": "btree", "amtype": "i"}}
	}},
}

func buildNamespaceRows(state *catalogState) []Row {
	return sliceutil.Map(state.objects.schemas, func(s *schema) Row {
		acl := s.acl
		if s.oid == publicSchemaOID { // NULL would mean that only the owner may use it.
			acl.Grants = acl.EffectiveGrants()
		}
		return Row{"oid": s.oid, "nspname": s.name, "nspowner": acl.Owner, "nspacl": acl.FormatItems(state.roles)}
	})
}

func buildClassRows(state *catalogState) []Row {
	return sliceutil.Map(state.objects.relations, func(r *relation) Row {
		row := Row{
			"oid": r.oid, "relname": r.name, "relnamespace": r.schema.oid, "relowner": r.acl.Owner, "relkind": r.kind,
			"relpersistence": ifElse(r.schema.isTemporary(), "t", "p"), "relnatts": len(getColumns(state.session, r)),
			"relhasindex": len(r.indexes) > 0, "relhasrules": r.kind == viewKind, "relacl": r.acl.FormatItems(state.roles),
		}
		switch r.kind {
		case tableKind:
			row["relam"] = heapOID
		case indexKind:
			row["relam"] = btreeOID
		}
		if r.table != nil {
			row["relfilenode"], row["relreplident"], row["relchecks"] = r.oid, "d", r.countChecks()
			row["reltuples"], row["relpages"] = float32(r.table.Rows-r.table.Deleted), (r.getStoredBytes()+pageBytes-1)/pageBytes
		}
		return row
	})
}

// getStoredBytes returns the size of a table's stored blocks.
func (r *relation) getStoredBytes() (sum int64) {
	if r.table == nil {
		return 0
	}
	for _, segment := range r.table.Segments {
		for _, block := range segment.Blocks {
			sum += int64(block.StoredBytes())
		}
	}
	return sum
}

func fieldsToColumns(fields []column.Field) (columns []catalog.Column) {
	for _, field := range fields {
		columns = append(columns, catalog.Column{Field: field})
	}
	return columns
}

// getColumns may call Session.Relation, so it is valid only while the statement is planned.
func getColumns(session Session, r *relation) []catalog.Column {
	if r.columns == nil && r.schema.name == SystemSchema {
		return fieldsToColumns(session.Relation(SystemSchema, r.name).(*catalog.VirtualTable).Fields)
	}
	return r.columns
}

// attribute is a column with its relation and its attnum.
type attribute struct {
	catalog.Column
	relation *relation
	number   int
}

func (a attribute) address() catalog.ObjectAddress {
	return catalog.ObjectAddress{Schema: a.relation.schema.name, Relation: a.relation.name, Column: a.Name}
}

func listAttributes(session Session, relations []*relation) (all []attribute) {
	for _, r := range relations {
		for i, c := range getColumns(session, r) {
			all = append(all, attribute{c, r, i + 1})
		}
	}
	return all
}

func buildAttributeRows(state *catalogState) []Row {
	return sliceutil.Map(listAttributes(state.session, state.objects.relations), func(a attribute) Row {
		kind := a.Type.ID
		return Row{
			"attrelid": a.relation.oid, "attname": a.Name, "attnum": a.number, "atttypid": kind.OID(), "atttypmod": a.Type.Modifier(),
			"attlen": kind.Size(), "attndims": column.BoolInt(isTrueArray(kind)), "attbyval": isByValue(kind), "attalign": getAlignment(kind),
			"attstorage": getStorageClass(kind), "attcollation": getCollationOID(kind), "attnotnull": a.NotNull,
			"atthasdef": getDefaultText(state.names, a) != "", "attidentity": a.identity(),
		}
	})
}

func buildDefaultRows(state *catalogState) (rows []Row) {
	for _, a := range listAttributes(state.session, state.objects.relations) {
		if text := getDefaultText(state.names, a); text != "" {
			rows = append(rows, Row{
				"oid": a.defaultOID(), "adrelid": a.relation.oid, "adnum": a.number, "adbin": text,
			})
		}
	}
	return rows
}

func buildDescriptionRows(state *catalogState) (rows []Row) {
	add := func(address catalog.ObjectAddress, class, oid uint32, number int) {
		if text := state.snapshot.Comment(address); text != "" {
			rows = append(rows, Row{"objoid": oid, "classoid": class, "objsubid": number, "description": text})
		}
	}
	for _, s := range state.objects.schemas {
		add(catalog.ObjectAddress{Schema: s.name}, namespaceOID, s.oid, 0)
	}
	for _, r := range state.objects.relations {
		if r.table == nil && r.view == nil {
			continue
		}
		add(r.address(), classOID, r.oid, 0)
		for _, a := range listAttributes(state.session, []*relation{r}) {
			add(a.address(), classOID, r.oid, a.number)
		}
	}
	return rows
}
