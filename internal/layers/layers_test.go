// Package layers_test keeps the packages in their order, from the types up to the protocols.
package layers_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gsqld/gsqld/"

// imports returns what the code of each of the server's packages imports, tests aside.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	root, found := os.DirFS("../.."), map[string][]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			if _, noModule := fs.Stat(root, name+"/go.mod"); noModule == nil || strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			found[path.Dir(name)] = append(found[path.Dir(name)], strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil || len(found["session"]) == 0 {
		t.Fatalf("cannot read the packages: %v", err)
	}
	return found
}

// planFunctionPackages define aggregate, window and set-returning functions. Their definitions are expressions and
// operators of the logical plan, so they belong to the planner's layer, and no scalar function may import them.
var planFunctionPackages = []string{"function/aggregate", "function/window", "function/table"}

func getComponent(pkg string) string {
	if slices.Contains(planFunctionPackages, pkg) {
		return "planner"
	}
	if pkg == "exec/buffer" { // The layers below the engines charge memory budgets too.
		return pkg
	}
	directory, _, _ := strings.Cut(pkg, "/")
	return directory
}

func TestImportsRunOneWay(t *testing.T) {
	// A directory may import itself and those of earlier rows.
	order := [][]string{
		{"internal"},
		{"column", "exec/buffer"},
		{"function", "catalog", "sql"},
		{"planner", "storage", "format", "auth"},
		{"exec"},
		{"ipcexport", "pgcatalog"},
		{"monitor"},
		{"session"},
		{"pgwire", "web", "client"},
		{"cmd", "test"},
	}
	layer := func(pkg string) int {
		return slices.IndexFunc(order, func(row []string) bool { return slices.Contains(row, getComponent(pkg)) })
	}
	for pkg, imported := range imports(t) {
		for _, name := range imported {
			other, ours := strings.CutPrefix(name, module)
			switch {
			case !ours || getComponent(other) == getComponent(pkg):
			case layer(pkg) < 0 || layer(other) < 0:
				t.Errorf("%s imports %s, and one of them is missing from the layer order", pkg, other)
			case layer(other) >= layer(pkg):
				t.Errorf("%s imports %s, which is not below it", pkg, other)
			}
		}
	}
}

func TestImportsStayWhereTheyBelong(t *testing.T) {
	confined := map[string][]string{
		"C":                                {"exec/gpu/cuda", "exec/gpu/hostdevice", "client/internal/cuda"},
		"github.com/pganalyze/pg_query_go": {"sql"},
		"github.com/duckdb":                {},
		module + "sql":                     append([]string{"sql", "format", "planner/bind", "planner/internal/plantest", "pgcatalog", "session"}, planFunctionPackages...),
		module + "exec/gpu/hostdevice":     {"test/sql"},
	}
	within := func(pkg, directory string) bool { return strings.HasPrefix(pkg+"/", directory+"/") }
	for pkg, imported := range imports(t) {
		for restricted, users := range confined {
			uses := slices.ContainsFunc(imported, func(name string) bool { return within(name, restricted) })
			if uses && !slices.ContainsFunc(users, func(user string) bool { return within(pkg, user) }) {
				t.Errorf("%s imports %s, which is only for %v", pkg, restricted, users)
			}
		}
	}
}

// A codec uses the shared packages of format, and no other codec. Parquet footers embed an Arrow schema.
func TestCodecsAreIndependent(t *testing.T) {
	codecs := []string{"format/arrow", "format/csv", "format/json", "format/parquet", "format/pgcopy"}
	for pkg, imported := range imports(t) {
		if !strings.HasPrefix(pkg, "format/") || pkg == "format/internal/formattest" {
			continue
		}
		for _, codec := range codecs {
			if slices.Contains(imported, module+codec) && (pkg != "format/parquet" || codec != "format/arrow") {
				t.Errorf("%s imports %s", pkg, codec)
			}
		}
	}
}

// Kernel generation must be testable without a device, so it may use no other package of the engines.
func TestCodegenImportsNoEnginePackage(t *testing.T) {
	imported := imports(t)["exec/gpu/codegen"]
	if len(imported) == 0 {
		t.Fatal("package exec/gpu/codegen was not found")
	}
	for _, name := range imported {
		if strings.HasPrefix(name, module+"exec") {
			t.Errorf("exec/gpu/codegen imports %s", name)
		}
	}
}

// Only package bind recurses over syntax and resolves names. Its subpackages and the function definitions work on
// bound operands, and import one another in this order.
func TestBinderImportsRunOneWay(t *testing.T) {
	checkImportOrder(t, []string{
		"planner/bind/binderr", "planner/bind/fold", "planner/bind/coerce", "planner/bind/overload", "planner/bind/build",
		"planner/bind/compare", "planner/bind/special", "planner/bind/mysql",
		"function/window", "function/table", "function/aggregate", "planner/bind",
	})
}

func TestPlannerImportsRunOneWay(t *testing.T) {
	checkImportOrder(t, []string{
		"planner/expr", "planner/physical", "planner/logical", "planner/valuerange", "planner/decorrelate",
		"planner/estimate", "planner/joinorder", "planner/rewrite", "planner/shard", "planner/lower",
		"planner/placement", "planner/explain", "planner", "planner/bind",
	})
}

func TestStorageImportsRunOneWay(t *testing.T) {
	checkImportOrder(t, []string{"storage/internal/vfs", "storage/segment", "storage/mvcc", "storage/manifest", "storage"})
}

// checkImportOrder fails if a package in order imports a later one.
func checkImportOrder(t *testing.T, order []string) {
	t.Helper()
	imported := imports(t)
	for i, pkg := range order {
		if len(imported[pkg]) == 0 {
			t.Errorf("package %s was not found", pkg)
		}
		for _, later := range order[i+1:] {
			if slices.Contains(imported[pkg], module+later) {
				t.Errorf("%s imports %s, which is not below it", pkg, later)
			}
		}
	}
}
