package random

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/exec/gpu"
	"github.com/gsqld/gsqld/exec/gpu/cuda"
	"github.com/gsqld/gsqld/exec/gpu/hostdevice"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/test/sql/testserver"
)

var (
	seed       = flag.Uint64("seed", 1, "chooses the tables and the queries")
	count      = flag.Int("queries", 0, "how many queries to run; 0 is a quick number for each engine")
	recordFile = flag.String("record", "", "make TestRecording keep its queries and PostgreSQL's answers in this `file`")
	replayFile = flag.String("replay", "", "take the queries and the right answers from this `file`, and not from PostgreSQL")
)

// step is a line of a recording.
type step struct {
	Query
	Want Answer
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	conn, err := pgconn.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func ask(t *testing.T, conn *pgconn.PgConn, q Query) Answer {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	answer, err := Ask(ctx, conn, q)
	if err != nil {
		t.Fatalf("%s\n%v", q.SQL, err)
	}
	return answer
}

func answeredByPostgreSQL(t *testing.T, count int) iter.Seq[step] {
	conn := connect(t, testserver.PostgreSQL(t)+" dbname=postgres")
	return func(yield func(step) bool) {
		for q := range Queries(*seed, count) {
			if !yield(step{q, ask(t, conn, q)}) {
				return
			}
		}
	}
}

func record(t *testing.T, name string, steps iter.Seq[step]) {
	file, err := os.Create(name)
	must(t, err)
	packed := gzip.NewWriter(file)
	for s := range steps {
		must(t, json.NewEncoder(packed).Encode(s))
	}
	must(t, errors.Join(packed.Close(), file.Close()))
}

func recorded(t *testing.T, name string) iter.Seq[step] {
	return func(yield func(step) bool) {
		file, err := os.Open(name)
		must(t, err)
		defer file.Close()
		packed, err := gzip.NewReader(file)
		must(t, err)
		for lines := json.NewDecoder(packed); lines.More(); {
			var s step
			if must(t, lines.Decode(&s)); !yield(s) {
				return
			}
		}
	}
}

// compare runs the queries on one engine. The GPU may refuse only what the generator knows it to lack.
func compare(t *testing.T, config session.Config, engine string, quickCount int) {
	steps := recorded(t, *replayFile)
	if *replayFile == "" {
		steps = answeredByPostgreSQL(t, cmp.Or(*count, quickCount))
	}
	conn := connect(t, testserver.Start(t, config))
	must(t, conn.Exec(t.Context(), "SET gsql.engine = "+engine).Close())
	var asked, withRows, failing, refused, different int
	for s := range steps {
		if !s.Setup {
			asked++
		}
		got := ask(t, conn, s.Query)
		switch difference := s.Difference(got, s.Want); {
		case engine == "gpu" && s.CPUOnly && got.Code == "0A000":
			refused++
		case difference != "":
			different++
			t.Errorf("query %d: %s\n%s", asked, difference, s.SQL)
		case got.Code != "":
			failing++
		case len(got.Rows) > 0:
			withRows++
		}
		if asked > 0 && asked == *count {
			break
		}
	}
	t.Logf("%d queries: %d gave rows, %d rightly failed, %d need the CPU, %d differed", asked, withRows, failing, refused, different)
	if withRows == 0 {
		t.Error("no query gave a row")
	}
}

func TestCPU(t *testing.T) { compare(t, session.Config{}, "cpu", 800) }

func TestCPUUnoptimized(t *testing.T) {
	compare(t, session.Config{SkipOptionalRewrites: true, BatchRows: 3}, "cpu", 200)
}

func TestHostDevice(t *testing.T) {
	compare(t, session.Config{GPU: testserver.HostEngine(t, hostdevice.Open, gpu.Config{ChunkRows: 256})}, "gpu", 6)
}

func TestGPU(t *testing.T) {
	dev, err := cuda.Open(0)
	if err != nil {
		t.Skipf("no GPU: %v", err)
	}
	compare(t, session.Config{GPU: testserver.Engine(t, dev, gpu.Config{})}, "gpu", 100)
}

func TestRecording(t *testing.T) {
	if *replayFile != "" {
		t.Skip("a replay needs no new recording")
	}
	name := cmp.Or(*recordFile, filepath.Join(t.TempDir(), "answers.gz"))
	steps := slices.Collect(answeredByPostgreSQL(t, cmp.Or(*count, 50)))
	if record(t, name, slices.Values(steps)); !reflect.DeepEqual(slices.Collect(recorded(t, name)), steps) {
		t.Error("the recording does not read back as it was written")
	}
}

func TestDifferencesAreSeen(t *testing.T) {
	rows := func(rows ...[]string) Answer { return Answer{Types: []uint32{23, 701}, Rows: rows} }
	right := rows([]string{"1", "0.5"})
	for _, wrong := range []Answer{
		rows(), rows([]string{"2", "0.5"}), rows([]string{"1", "0.500001"}), rows([]string{"1", "NULL"}), rows([]string{"1", "NaN"}),
		rows(right.Rows[0], right.Rows[0]), {Types: []uint32{20, 701}, Rows: right.Rows}, {Code: "22003"},
	} {
		if (Query{Inexact: true, MayFail: true}).Difference(wrong, right) == "" {
			t.Errorf("%v passes for %v", wrong, right)
		}
	}
	if (Query{}).Difference(Answer{Code: "22012"}, Answer{Code: "22012"}) == "" {
		t.Error("an error passes in a query that cannot fail")
	}
}
