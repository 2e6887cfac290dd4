package pgcatalog

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/function/builtin"
	"github.com/gsqld/gsqld/internal/sliceutil"
)

const (
	firstRoutineOID     = 13001
	internalLanguageOID = 12
)

// The kinds of Routine, as pg_proc has them.
const (
	Plain     = "f"
	Aggregate = "a"
	Window    = "w"
)

// Routine is a function that has no overloads, because the planner or the session implements it.
type Routine struct {
	Name, Kind string
	ReturnsSet bool
}

// routine is a row of pg_proc. Where the planner decides the types, they are "any".
type routine struct {
	Routine
	oid      uint32
	params   []column.TypeID
	variadic bool
	// getInstance returns the result of instantiateOverload.
	getInstance func() *function.Function
}

var routineRelations = []*systemRelation{
	{"pg_proc", 1255, Declare(`oid oid, proname name, pronamespace oid=11, proowner oid=10, prolang oid=12, procost float4=1,
		prorows float4=0, provariadic oid, prosupport regproc, prokind char, prosecdef bool, proleakproof bool, proisstrict bool,
		proretset bool, provolatile char, proparallel char=s, pronargs int2, pronargdefaults int2=0, prorettype oid,
		proargtypes oidvector, proallargtypes _oid, proargmodes _char, proargnames _text, proargdefaults pg_node_tree,
		protrftypes _oid, prosrc text, probin text, prosqlbody pg_node_tree, proconfig _text, proacl _aclitem`),
		func(state *catalogState) []Row {
			// Some drivers recognize an array type by its receive function.
			oid, name := getIOFunction(column.Text.Array(), slices.Index(ioFunctionSuffixes, "recv"))
			return append(sliceutil.Map(state.objects.routines(), (*routine).row), newUntypedRoutine(Routine{Name: name, Kind: Plain}, oid).row())
		}},
	{"pg_language", 2612, Declare(`oid oid, lanname name, lanowner oid=10, lanispl bool, lanpltrusted bool, lanplcallfoid oid,
		laninline oid, lanvalidator oid, lanacl _aclitem`),
		func(*catalogState) []Row { return []Row{{"oid": internalLanguageOID, "lanname": "internal"}} }},
}

func listRoutines(session Session) (all []*routine) {
	env := session.Functions()
	for _, overload := range slices.Concat(builtin.Overloads(), env.Extra) {
		if unicode.IsLetter(rune(overload.Name[0])) && !overload.ReturnsSet { // The session lists those that do.
			all = append(all, &routine{
				Routine: Routine{Name: overload.Name, Kind: Plain}, params: overload.Params, variadic: overload.Variadic,
				getInstance: sync.OnceValue(func() *function.Function { return instantiateOverload(env, overload) }),
			})
		}
	}
	for _, builtIn := range session.Routines() {
		all = append(all, newUntypedRoutine(builtIn, 0))
	}
	for i, r := range all {
		r.oid = firstRoutineOID + uint32(i)
	}
	return all
}

// newUntypedRoutine returns a routine whose types are not known.
func newUntypedRoutine(r Routine, oid uint32) *routine {
	return &routine{Routine: r, oid: oid, params: []column.TypeID{column.Any}, variadic: true, getInstance: func() *function.Function { return nil }}
}

// instantiateOverload builds an overload for its parameters' own types. It returns nil if those do not determine a function.
func instantiateOverload(env *function.Env, overload function.Overload) *function.Function {
	if slices.ContainsFunc(overload.Params, isPseudo) {
		return nil
	}
	f, err := overload.Build(env, sliceutil.Map(overload.Params, func(k column.TypeID) function.Arg { return function.Arg{Type: k.Type()} }))
	if err != nil {
		return nil
	}
	return f
}

func (r *routine) getResultKind() column.TypeID {
	if f := r.getInstance(); f != nil {
		return f.Result.ID
	}
	return column.Any
}

func (r *routine) isStrict() bool {
	f := r.getInstance()
	return f != nil && !f.NonStrict && !f.SkipsNull
}

func (r *routine) row() Row {
	f := r.getInstance()
	row := Row{
		"oid": r.oid, "proname": r.Name, "prosrc": r.Name, "prokind": r.Kind, "proretset": r.ReturnsSet, "pronargs": len(r.params),
		"prorettype": r.getResultKind().OID(), "proargtypes": sliceutil.Map(r.params, column.TypeID.OID),
		"proisstrict": r.isStrict(), "provolatile": ifElse(f != nil && f.Volatile, "v", "s"),
	}
	if r.variadic {
		row["provariadic"] = r.params[len(r.params)-1].OID()
	}
	return row
}

func (r *routine) formatArguments() string {
	names := sliceutil.Map(r.params, func(k column.TypeID) string { return formatType(k, -1) })
	if r.variadic {
		names[len(names)-1] = "VARIADIC " + names[len(names)-1]
	}
	return strings.Join(names, ", ")
}
