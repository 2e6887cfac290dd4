package pgcatalog

import (
	"strings"
	"sync"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
)

// Clients treat an OID below 16,384 as a built-in object.
const (
	firstCastOID     = 10000
	firstOperatorOID = 15000
)

// operatorRelations list the operators and casts. None has a function in pg_proc behind it.
var operatorRelations = []*systemRelation{
	{"pg_operator", 2617, Declare(`oid oid, oprname name, oprnamespace oid=11, oprowner oid=10, oprkind char, oprcanmerge bool,
		oprcanhash bool, oprleft oid, oprright oid, oprresult oid, oprcom oid, oprnegate oid, oprcode regproc, oprrest regproc,
		oprjoin regproc`), buildOperatorRows},
	{"pg_cast", 2605, Declare(`oid oid, castsource oid, casttarget oid, castfunc oid, castcontext char, castmethod char`), buildCastRows},
}

var operators = sync.OnceValue(func() []function.Overload {
	return filter(builtin.Overloads(), func(o function.Overload) bool { return strings.ContainsAny(o.Name[:1], "+-*/<>=~!@#%^&|?") })
})

func buildOperatorRows(state *catalogState) (rows []Row) {
	for _, overload := range operators() {
		params, result := overload.Params, column.Any
		if f := instantiateOverload(state.session.Functions(), overload); f != nil {
			result = f.Result.ID
		}
		rows = append(rows, Row{
			"oid": firstOperatorOID + len(rows), "oprname": overload.Name, "oprkind": ifElse(len(params) == 2, "b", "l"),
			"oprleft": ifElse(len(params) == 2, params[0].OID(), 0), "oprright": params[len(params)-1].OID(), "oprresult": result.OID(),
		})
	}
	return rows
}

func buildCastRows(state *catalogState) (rows []Row) {
	contexts := []string{function.Implicit: "i", function.Assignment: "a", function.Explicit: "e"}
	kinds := filter(column.AllTypeIDs(), func(k column.TypeID) bool { return k != column.Unknown })
	for _, from := range kinds {
		for _, to := range kinds {
			for context, letter := range contexts {
				if cast, _ := builtin.Cast(state.session.Functions(), from.Type(), to.Type(), function.CastContext(context)); cast != nil {
					rows = append(rows, Row{
						"oid": firstCastOID + len(rows), "castsource": from.OID(), "casttarget": to.OID(),
						"castcontext": letter, "castmethod": ifElse(cast.BinaryCoercible, "b", "f"),
					})
					break
				}
			}
		}
	}
	return rows
}
