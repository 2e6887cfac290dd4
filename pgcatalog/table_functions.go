package pgcatalog

import (
	"maps"
	"slices"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sliceutil"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/sql"
)

// tableFunctions are the catalog's functions that take no arguments and return rows. It never changes.
var tableFunctions = map[string]func(name string) *catalog.VirtualTable{
	"pg_get_keywords": listKeywords,
	"pg_available_extensions": func(name string) *catalog.VirtualTable {
		return Declare(`name name, default_version text, comment text`).Relation(name, nil)
	},
}

// TableFunctionNames returns the names that FindTableFunction knows, sorted.
func TableFunctionNames() []string { return slices.Sorted(maps.Keys(tableFunctions)) }

// FindTableFunction returns the catalog's table function of that name, or nil.
func FindTableFunction(name string) catalog.TableFunction {
	build := tableFunctions[name]
	if build == nil {
		return nil
	}
	return func(args []catalog.Argument) (*catalog.VirtualTable, error) {
		if len(args) > 0 {
			return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s takes no arguments", name)
		}
		return build(name), nil
	}
}

// listKeywords returns the grammar's keywords as a relation of the given name.
func listKeywords(name string) *catalog.VirtualTable {
	descriptions := map[string]string{
		"U": "unreserved", "C": "unreserved (cannot be function or type name)",
		"T": "reserved (can be function or type name)", "R": "reserved",
	}
	return Declare(`word text, catcode char, catdesc text`).Relation(name, sliceutil.Map(sql.Keywords(), func(k sql.Keyword) Row {
		return Row{"word": k.Word, "catcode": k.Category, "catdesc": descriptions[k.Category]}
	}))
}
