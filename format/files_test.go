package format_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format"
	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formaterr"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/format/pgcopy"
)

func TestPatternsAndCompression(t *testing.T) {
	dir := formattest.NewImportDir(t, "other\n1\n")
	for path, text := range map[string]string{
		"a1.csv": "n,day\n1,01/02/2024\n", "a2.csv.gz": "day,n\n31/01/2024,2.5\n", "a3.csv.zst": "n,day\n3,\n",
		".a4.csv": "n,day\n9,\n", "b[1]": "n\n7\n", "b1": "n\n8\n",
	} {
		if err := formattest.WriteText(dir, path, text, nil); err != nil {
			t.Fatal(err)
		}
		stored, _ := os.ReadFile(filepath.Join(string(dir), path))
		if (string(stored) != text) != strings.Contains(path, ".csv.") {
			t.Errorf("%s holds %q", path, stored)
		}
	}
	for pattern, expected := range map[string]string{
		"*.csv*": "n:numeric day:date 1.0|2024-02-01;2.5|2024-01-31;3.0|~;", string(dir) + "/a[2].*": "day:date n:numeric 2024-01-31|2.5;",
		"b[1]": "n:int8 7;", "*": "22P04", "z*": "58P01", "../*": "42501", "[": "22023", "**/f": "0A000",
	} {
		if actual := formattest.CallFunction(t, formattest.WithPattern(pattern, formattest.FindFunction(t, "read_csv", dir)), ""); actual != expected {
			t.Errorf("%s: got %s, expected %s", pattern, actual, expected)
		}
	}
	for _, path := range []string{"a2.csv.gz", "a3.csv.zst"} {
		whole, _ := os.ReadFile(filepath.Join(string(dir), path))
		for size := 4; size < len(whole); size++ {
			if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", formattest.NewImportDir(t, string(whole[:size]))), ""); actual != "22P04" {
				t.Errorf("%d bytes of %s: got %s", size, path, actual)
			}
		}
	}
}

func TestWriteFileIsAtomic(t *testing.T) {
	dir, other := formattest.NewImportDir(t, "old"), string(formattest.NewImportDir(t, "outside"))
	if err := errors.Join(os.Symlink(other, string(dir)+"/out"), os.Symlink(other+"/f", string(dir)+"/link")); err != nil {
		t.Fatal(err)
	}
	for path, expected := range map[string]string{
		"f": "22P04", "new": "22P04", "../x": "42501", "..": "42501", other + "/f": "42501", "out/f": "42501", "link": "42809", ".": "42809", "no/f": "58P01",
	} {
		if actual := new(formattest.RowPrinter).FormatResult(formattest.WriteText(dir, path, strings.Repeat("x", 2<<20), formaterr.NewBadFormat("late"))); actual != expected {
			t.Errorf("%s: got %s, expected %s", path, actual, expected)
		}
	}
	dictionary, _ := os.ReadDir(string(dir))
	if kept, _ := os.ReadFile(string(dir) + "/f"); len(dictionary) != 3 || string(kept) != "old" {
		t.Errorf("left %v, and %.9q in f", dictionary, kept)
	}
}

func TestInferenceIsCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"read_csv", "read_json", "read_arrow", "read_parquet"} {
		if actual := formattest.CallFunction(t, format.FindTableFunction(ctx, formattest.NewImportDir(t, `{"a": 1}`), name, nil), ""); actual != "57014" {
			t.Errorf("%s: got %s", name, actual)
		}
	}
}

func TestOpenedFileIsChargedToTheBudget(t *testing.T) {
	const limit = 16 << 20
	for fileFormat, template := range map[string]string{"csv": "a\n%s\n", "json": `{"a": "%s"}`} {
		for valueBytes, expectedCode := range map[int]string{1: "", limit: "53200"} {
			content, err := os.Open(filepath.Join(string(formattest.NewImportDir(t, fmt.Sprintf(template, strings.Repeat("x", valueBytes)))), "f"))
			if err != nil {
				t.Fatal(err)
			}
			budget := buffer.NewBudget(limit)
			relation, err := format.OpenedFile{Name: "f", Content: content, Format: fileFormat}.Relation(t.Context(), budget, new(files.Progress))
			if err == nil {
				err = format.ReadAll(t.Context(), relation, func(*column.Batch) error {
					if budget.Used() == 0 {
						t.Errorf("%s: reading is not charged", fileFormat)
					}
					return nil
				})
			}
			content.Close()
			if code, _, _ := strings.Cut(new(formattest.RowPrinter).FormatResult(err), " "); code != expectedCode || budget.Used() != 0 {
				t.Errorf("%s with a value of %d bytes: got %v, and %d bytes are still charged", fileFormat, valueBytes, err, budget.Used())
			}
		}
	}
}

func TestParquetAndArrowRoundTrip(t *testing.T) {
	const rowGroupRows = 1 << 17
	fields, batch := formattest.MakeEveryType(t, 3000)
	for _, count := range []int{0, 1, rowGroupRows/batch.Rows + 2} {
		var expected, rows formattest.RowPrinter
		for _, f := range fields {
			expected.WriteString(f.Name + ":" + f.Type.ID.ShortName() + " ")
		}
		expected.WriteString(strings.Repeat(rows.FormatResult(rows.Emit(batch)), count))
		for name, fileFormat := range map[string]pgcopy.Format{"read_parquet": pgcopy.Parquet, "read_arrow": pgcopy.Arrow} {
			content := formattest.EncodeFile(t, fileFormat, fields, slices.Repeat([]*column.Batch{batch}, count)...)
			if actual := formattest.CallFunction(t, formattest.FindFunction(t, name, formattest.NewImportDir(t, content)), ""); actual != expected.String() {
				t.Errorf("%s of %d batches: got %.400s", name, count, actual)
			}
			if actual := formattest.CallFunction(t, formattest.FindFunction(t, name, formattest.NewImportDir(t, content[:len(content)/3])), ""); !strings.HasPrefix(actual, "22P0") {
				t.Errorf("%s of a third of %d batches: got %.400s", name, count, actual)
			}
		}
	}
}

// The file is Polars's DataFrame({"s": ["a", None, "more than twelve bytes"]}).write_ipc: its schema has
// no frame, and its strings are views.
func TestArrowFromPolars(t *testing.T) {
	if actual := formattest.CallFunction(t, formattest.WithPattern("polars.arrow", formattest.FindFunction(t, "read_arrow", "testdata")), ""); actual != "s:text a;~;more than twelve bytes;" {
		t.Errorf("got %s", actual)
	}
}

// The file is Polars's, of two batches of a categorical column. Its dictionary stands after them.
func TestArrowWithLateDictionaries(t *testing.T) {
	if actual := formattest.CallFunction(t, formattest.WithPattern("polars_categories.arrow", formattest.FindFunction(t, "read_arrow", "testdata")), ""); actual != "c:text b;~;a;b;" {
		t.Errorf("got %s", actual)
	}
}
