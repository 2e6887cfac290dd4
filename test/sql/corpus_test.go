package sqltest

import (
	"context"
	"embed"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

// The corpus is embedded so that the test binary can be carried to a host with a GPU.
//
//go:embed testdata
var corpus embed.FS

// scriptsAtOnce is more than t.Parallel allows on a small machine, because the host device compiles
// many kernels together for little more than one.
const scriptsAtOnce = 16

// forEachScript runs a parallel subtest for each file of the corpus, named after the file.
func forEachScript(t *testing.T, replay func(t *testing.T, name string, script *Script) Outcome) {
	files, err := fs.Glob(corpus, "testdata/*.test")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	var group errgroup.Group
	group.SetLimit(scriptsAtOnce)
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".test")
		subtest := func(t *testing.T) {
			script, err := Load(corpus, file)
			if err != nil {
				t.Fatal(err)
			}
			for _, failure := range replay(t, name, script).Failures {
				t.Error(failure)
			}
		}
		group.Go(func() error {
			t.Run(name, subtest)
			return nil
		})
	}
	_ = group.Wait()
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}
