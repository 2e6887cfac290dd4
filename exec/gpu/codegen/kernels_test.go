package codegen_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/exec/gpu/codegen"
)

var update = flag.Bool("update", false, "write the generated kernels to testdata instead of comparing them")

// formatProgram prints each kernel after the slots of its parameter.
func formatProgram(program *codegen.Program) string {
	var text strings.Builder
	for _, kernel := range program.Kernels {
		fmt.Fprintf(&text, "\n// Kernel %d\n", kernel.Index)
		for word, slot := range kernel.Params {
			definition := program.Slots[slot]
			fmt.Fprintf(&text, "//   words[%d]: slot %d, %s", word, slot, definition.Name)
			if definition.Initial != 0 || definition.Name == "literal" {
				fmt.Fprintf(&text, " = %d", int64(definition.Initial))
			}
			text.WriteString("\n")
		}
		text.WriteString(kernel.Source)
	}
	return text.String()
}

// goldenFile is a file in testdata: a query on its first line, and then its printed program.
type goldenFile struct{ path, query, program string }

func readGoldenFiles(t testing.TB) (files []goldenFile) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("testdata has no golden files: %v", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		query, program, _ := strings.Cut(string(text), "\n")
		files = append(files, goldenFile{path, query, program})
	}
	return files
}

func TestKernels(t *testing.T) {
	for _, file := range readGoldenFiles(t) {
		actual := formatProgram(generateProgram(t, file.query, largeDevice))
		if *update {
			if err := os.WriteFile(file.path, []byte(file.query+"\n"+actual), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if actual != file.program {
			t.Errorf("%s differs from the generated program:\n%s", file.path, actual)
		}
	}
}

// Functions are never deeply equal, so this also shows that a program holds no closure and can be cached.
func TestProgramIsDeterministicPlainData(t *testing.T) {
	for _, file := range readGoldenFiles(t) {
		plan, storage := planQuery(t, file.query)
		if !reflect.DeepEqual(codegen.Generate(plan, storage, largeDevice, computeTruthTable), codegen.Generate(plan, storage, largeDevice, computeTruthTable)) {
			t.Errorf("%s: two programs of one plan differ", file.path)
		}
	}
}

func TestLiteralsChangeSlotsButNotSource(t *testing.T) {
	const query = `SELECT comment || '%s', ratio * %g FROM fact WHERE dense > %d AND color = '%s' AND small IN (%s)`
	first := generateProgram(t, fmt.Sprintf(query, "first", 1.5, 50_000, "red", "1, 2, 3"), largeDevice)
	second := generateProgram(t, fmt.Sprintf(query, `"); second\`, 2.5, 50_001, "blue", "4, 5, 6, 7"), largeDevice)
	if !slices.EqualFunc(first.Kernels, second.Kernels, func(a, b *codegen.Kernel) bool { return a.Source == b.Source }) {
		t.Errorf("the sources differ:\n%s\n%s", formatProgram(first), formatProgram(second))
	}
	if !slices.Contains(second.Slots, codegen.SlotDefinition{Name: "literal", Initial: 50_001}) {
		t.Errorf("no slot holds 50001: %v", second.Slots)
	}
	if constants := second.Kernels[0].Constants; len(constants) != 1 || string(constants[0].Bytes) != `"); second\` {
		t.Errorf("the constants are %+v, expected the string literal", constants)
	}
}

func TestOutputPropertiesFollowRanges(t *testing.T) {
	for expression, expected := range map[string]string{
		"tiny + 1":                            "1 bytes",
		"small * small":                       "4 bytes",
		"sparse::numeric * dense":             "8 bytes",
		"huge::numeric * huge":                "16 bytes",
		"nullable + 1":                        "2 bytes, nullable",
		"coalesce(nullable, tiny)":            "2 bytes",
		"CASE WHEN tiny = 1 THEN sparse END":  "4 bytes, nullable",
		"color":                               "1 bytes, dictionary",
		"upper(color)":                        "16 bytes",
		"CASE WHEN tiny = 1 THEN color END":   "16 bytes, nullable",
		"ratio::float4":                       "4 bytes",
		"nullable IS NULL OR comment = color": "1 bytes",
	} {
		output := generateProgram(t, "SELECT "+expression+" FROM fact", largeDevice).Stages[0].Output.Columns[0]
		actual := fmt.Sprint(output.Width(), " bytes")
		if output.Nullable {
			actual += ", nullable"
		}
		if output.Dictionary != nil {
			actual += ", dictionary"
		}
		if actual != expected {
			t.Errorf("%s has %s, expected %s", expression, actual, expected)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, file := range readGoldenFiles(b) {
		plan, storage := planQuery(b, file.query)
		b.Run(strings.TrimSuffix(filepath.Base(file.path), ".txt"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				codegen.Generate(plan, storage, largeDevice, computeTruthTable)
			}
		})
	}
}
