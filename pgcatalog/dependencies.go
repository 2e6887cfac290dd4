package pgcatalog

import (
	"fmt"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

// The OIDs of more catalogs that pg_depend refers to.
const (
	defaultsOID    = 2604
	constraintsOID = 2606
	rulesOID       = 2618
)

// The kinds of dependency, as pg_depend has them.
const (
	normalDependency    = "n"
	automaticDependency = "a"
	internalDependency  = "i"
)

// viewRule is the name of the rule that holds a view's query in PostgreSQL.
const viewRule = "_RETURN"

// dependencyRelations give pg_dump the creation order of objects, and the initial privileges.
var dependencyRelations = []*systemRelation{
	{"pg_depend", 2608, Declare(`classid oid, objid oid, objsubid int4=0, refclassid oid, refobjid oid, refobjsubid int4,
		deptype char`), buildDependencyRows},
	{"pg_rewrite", rulesOID, Declare(`oid oid, rulename name, ev_class oid, ev_type char=1, ev_enabled char=O, is_instead bool=t,
		ev_qual pg_node_tree, ev_action pg_node_tree`), func(state *catalogState) []Row {
		return sliceutil.Map(filter(state.objects.relations, func(r *relation) bool { return r.view != nil }), func(r *relation) Row {
			return Row{"oid": r.ruleOID, "rulename": viewRule, "ev_class": r.oid, "ev_qual": "<>", "ev_action": getViewDefinition(state.objects, r)}
		})
	}},
	{"pg_init_privs", 3394, Declare(`objoid oid, classoid oid, objsubid int4=0, privtype char=i, initprivs _aclitem`),
		buildInitialPrivilegeRows},
}

func buildDependencyRows(state *catalogState) (rows []Row) {
	add := func(class, oid, onClass, on uint32, number int, kind string) {
		rows = append(rows, Row{"classid": class, "objid": oid, "refclassid": onClass, "refobjid": on, "refobjsubid": number, "deptype": kind})
	}
	for _, r := range state.objects.relations {
		if r.table == nil && r.view == nil {
			continue
		}
		add(classOID, r.oid, namespaceOID, r.schema.oid, 0, normalDependency)
		if r.view != nil {
			add(rulesOID, r.ruleOID, classOID, r.oid, 0, internalDependency)
			for _, id := range r.view.Uses {
				add(rulesOID, r.ruleOID, classOID, catalog.OID(id), 0, normalDependency)
			}
			continue
		}
		for _, c := range r.constraints {
			add(constraintsOID, c.oid, classOID, r.oid, 0, automaticDependency)
		}
		for _, i := range r.indexes {
			if c := findFirst(r.constraints, func(c *constraint) bool { return c.index == i }); c != nil {
				add(classOID, i.oid, constraintsOID, c.oid, 0, internalDependency)
			} else {
				add(classOID, i.oid, classOID, r.oid, 0, automaticDependency)
			}
		}
		for _, a := range listAttributes(state.session, []*relation{r}) {
			s := a.sequence()
			if s != nil {
				add(classOID, s.oid, classOID, r.oid, a.number, ifElse(s.Identity, internalDependency, automaticDependency))
			}
			if getDefaultText(state.names, a) != "" {
				add(defaultsOID, a.defaultOID(), classOID, r.oid, a.number, automaticDependency)
			}
			if s != nil && !s.Identity {
				add(defaultsOID, a.defaultOID(), classOID, s.oid, 0, normalDependency)
			}
		}
	}
	return rows
}

func buildInitialPrivilegeRows(state *catalogState) []Row {
	system := state.objects.findSchema(SystemSchema)
	rows := []Row{{"objoid": system.oid, "classoid": namespaceOID, "initprivs": system.acl.FormatItems(state.roles)}}
	for _, r := range filter(state.objects.relations, func(r *relation) bool { return r.schema == system }) {
		rows = append(rows, Row{"objoid": r.oid, "classoid": classOID, "initprivs": r.acl.FormatItems(state.roles)})
	}
	return rows
}

func describeRule(state *catalogState, args []column.Value) any {
	r := findFirst(state.objects.relations, func(r *relation) bool { return r.view != nil && r.ruleOID == getOID(args[0]) })
	if r == nil {
		return nil
	}
	return fmt.Sprintf("CREATE RULE %q AS\n    ON SELECT TO %s DO INSTEAD %s", viewRule, r.qualifiedName(), getViewDefinition(state.objects, r))
}
