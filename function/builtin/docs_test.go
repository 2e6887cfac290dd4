package builtin

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
)

var update = flag.Bool("update", false, "rewrite the table of functions in docs/sql.md")

const (
	manualPath = "../../docs/sql.md"
	tableStart = "<!-- go test ./function/builtin -run TestManual -update writes the rest of this page. -->\n"
)

// getProbeArguments returns the arguments with which to ask an overload for its device body.
func getProbeArguments(o function.Overload) [][]function.Arg {
	var all [][]function.Arg
	for _, substitute := range []column.TypeID{column.Int4, column.Text} {
		params := slices.Clone(o.Params)
		for i, param := range params {
			switch param {
			case column.Any, column.AnyElement:
				params[i] = substitute
			case anyArray:
				params[i] = substitute.Array()
			}
		}
		all = append(all, sampleArguments(params)...)
	}
	// The samples have one constant at a time.
	if constants := map[string][]string{"date_trunc": {"day", "", "UTC"}, "encode": {"", "hex"}, "regexp_like": {"", "a", "i"}}[o.Name]; len(constants) == len(o.Params) {
		args := make([]function.Arg, len(constants))
		for i, text := range constants {
			if args[i].Type = o.Params[i].Type(); text != "" {
				args[i].Const = new(column.TextValue(text))
			}
		}
		all = append(all, args)
	}
	return all
}

// getSupportedEngines says where an overload runs, or is empty if it refuses every call.
func getSupportedEngines(o function.Overload) string {
	env := &function.Env{Zone: time.FixedZone("", 3600), Now: time.Unix(1e9, 0)}
	onDevice := map[bool]bool{}
	for _, args := range getProbeArguments(o) {
		if f, err := o.Build(env, args); err == nil {
			onDevice[f.Device != "" || f.BinaryCoercible || len(args) == 0 && !f.Volatile] = true
		}
	}
	return map[[2]bool]string{{true, false}: "GPU", {true, true}: "GPU¹", {false, true}: "CPU"}[[2]bool{onDevice[true], onDevice[false]}]
}

func signature(o function.Overload) string {
	names := make([]string, len(o.Params))
	for i, k := range o.Params {
		if names[i] = k.ShortName(); k.IsArray() {
			names[i] = k.Element().ShortName() + "[]"
		}
	}
	if o.Variadic {
		names[len(names)-1] += "…"
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// functionTable has a row for the names that take the same arguments in the same place.
func functionTable() string {
	signatures := map[[2]string][]string{}
	for _, o := range Overloads() {
		if key := [2]string{o.Name, getSupportedEngines(o)}; key[1] != "" {
			signatures[key] = append(signatures[key], signature(o))
		}
	}
	var rows []string
	names := map[string][]string{}
	for _, key := range slices.SortedFunc(maps.Keys(signatures), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		row := fmt.Sprintf("%s | %s", strings.Join(signatures[key], " "), key[1])
		if names[row] == nil {
			rows = append(rows, row)
		}
		names[row] = append(names[row], "`"+strings.ReplaceAll(key[0], "|", `\|`)+"`")
	}
	table := "\n| Name | Arguments | Runs on |\n|---|---|---|\n"
	for _, row := range rows {
		table += fmt.Sprintf("| %s | %s |\n", strings.Join(names[row], " "), row)
	}
	return table
}

func TestManualListsEveryFunction(t *testing.T) {
	page, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	prose, table, found := strings.Cut(string(page), tableStart)
	switch expected := functionTable(); {
	case !found:
		t.Fatalf("%s lacks the line %s", manualPath, tableStart)
	case *update:
		if err := os.WriteFile(manualPath, []byte(prose+tableStart+expected), 0o644); err != nil {
			t.Fatal(err)
		}
	case table != expected:
		t.Errorf("%s is stale: run go test ./function/builtin -run TestManual -update", manualPath)
	}
}
