package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gsqld/gsqld/format/files"
	"github.com/gsqld/gsqld/format/internal/formattest"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

func TestImportDir(t *testing.T) {
	dir, other := formattest.NewImportDir(t, "inside"), string(formattest.NewImportDir(t, "outside"))
	if err := os.Symlink(filepath.Join(other, "f"), filepath.Join(string(dir), "link")); err != nil {
		t.Fatal(err)
	}
	for path, expected := range map[string]sqlerr.Code{
		"f": "", "./f": "", string(dir) + "/f": "", "missing": sqlerr.UndefinedFile, ".": sqlerr.WrongObjectType,
		"link": sqlerr.InsufficientPrivilege, other + "/f": sqlerr.InsufficientPrivilege,
		"../" + filepath.Base(other) + "/f": sqlerr.InsufficientPrivilege,
	} {
		_, err := dir.Find(path, new(files.Progress))
		if actual := new(formattest.RowPrinter).FormatResult(err); actual != string(expected) {
			t.Errorf("%s: got %q, expected %q", path, actual, expected)
		}
	}
	if actual := formattest.CallFunction(t, formattest.FindFunction(t, "read_csv", ""), ""); actual != string(sqlerr.InsufficientPrivilege) {
		t.Errorf("without an import directory: got %s", actual)
	}
}
