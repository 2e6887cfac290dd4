package sqltest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	// recordTimeout turns a hang into a failure that names its record.
	recordTimeout = 3 * time.Minute
	unsupported   = "0A000"
)

// Engine is what answers a script: a value of gsql.engine, or PostgreSQL itself.
type Engine string

// The engines.
const (
	CPU        Engine = "cpu"
	GPU        Engine = "gpu"
	PostgreSQL Engine = "postgresql"
)

// Outcome is what came of replaying a script.
type Outcome struct {
	// Failures describes each failed record, starting with its file and line.
	Failures []string
	// Updated is the script's text with the answers that were seen, if Record made the outcome.
	Updated string
}

// Replay runs every record on conn, whose database must be empty.
func (s *Script) Replay(ctx context.Context, conn *pgconn.PgConn, engine Engine) Outcome {
	r := runner{conn: conn, engine: engine, types: pgtype.NewMap()}
	return Outcome{Failures: r.replay(ctx, s)}
}

// Record is Replay on PostgreSQL that takes its answers as the expected ones. Errors still have to
// be those that the script names, so that a typing mistake is not recorded as an answer.
func (s *Script) Record(ctx context.Context, conn *pgconn.PgConn) Outcome {
	r := runner{conn: conn, engine: PostgreSQL, types: pgtype.NewMap(), recorded: map[*record][]string{}}
	failures := r.replay(ctx, s)
	return Outcome{Failures: failures, Updated: s.withAnswers(r.recorded)}
}

type runner struct {
	conn     *pgconn.PgConn
	engine   Engine
	types    *pgtype.Map
	recorded map[*record][]string // nil unless recording
}

func (r *runner) replay(ctx context.Context, s *Script) (failures []string) {
	if err := r.setEngine(ctx, r.engine); err != nil {
		return []string{fmt.Sprintf("%s: %v", s.Name, err)}
	}
	for _, rec := range s.records {
		if rec.contract && r.engine == PostgreSQL {
			continue
		}
		err := r.check(ctx, rec)
		if err == nil {
			continue
		}
		shown := strings.Join(s.lines[rec.line:rec.split], "\n")
		failures = append(failures, fmt.Sprintf("%s:%d: %s\n%v", s.Name, rec.line+1, shown, err))
		if rec.setup || r.conn.IsClosed() {
			return append(failures, s.Name+": the records after that one could not run")
		}
	}
	return failures
}

func (r *runner) check(ctx context.Context, rec *record) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	answer, err := r.runOnSelectedEngine(ctx, rec)
	switch {
	case rec.code != "" && err == nil:
		return fmt.Errorf("succeeded, want error %s", rec.code)
	case rec.code != "" && sqlState(err) != rec.code:
		return fmt.Errorf("%w, want error %s", err, rec.code)
	case rec.code != "":
		return nil
	case err != nil || !rec.isQuery:
		return err
	case r.recorded != nil:
		r.recorded[rec] = answer
	case !rec.accepts(answer):
		return fmt.Errorf("got:\n  %s\nwant:\n  %s", strings.Join(answer, "\n  "), strings.Join(rec.body, "\n  "))
	}
	return nil
}

// runOnSelectedEngine runs a record on the runner's engine, or on the CPU if the GPU need not take it.
func (r *runner) runOnSelectedEngine(ctx context.Context, rec *record) ([]string, error) {
	if r.engine != GPU || !rec.setup {
		answer, err := r.execute(ctx, rec)
		if r.engine != GPU || !rec.cpu || sqlState(err) != unsupported {
			return answer, err
		}
	}
	if err := r.setEngine(ctx, CPU); err != nil {
		return nil, err
	}
	answer, err := r.execute(ctx, rec)
	return answer, errors.Join(err, r.setEngine(ctx, GPU))
}

func (r *runner) setEngine(ctx context.Context, engine Engine) error {
	if engine == PostgreSQL {
		return nil
	}
	return r.conn.Exec(ctx, "SET gsql.engine = "+string(engine)).Close()
}

// execute sends statements by the simple protocol and queries by the extended one.
func (r *runner) execute(ctx context.Context, rec *record) ([]string, error) {
	switch {
	case !rec.isQuery && rec.body != nil:
		_, err := r.conn.CopyFrom(ctx, strings.NewReader(strings.Join(rec.body, "\n")+"\n"), rec.sql)
		return nil, err
	case !rec.isQuery:
		return nil, r.conn.Exec(ctx, rec.sql).Close()
	case strings.HasPrefix(rec.sql, "COPY"):
		var out strings.Builder
		_, err := r.conn.CopyTo(ctx, &out, rec.sql)
		return rec.summarizeLines(strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")), err
	default:
		reader := r.conn.ExecParams(ctx, rec.sql, nil, nil, nil, nil)
		fields := reader.FieldDescriptions() // Read leaves them out of an empty result
		result := reader.Read()
		return rec.render(fields, result.Rows, r.types), result.Err
	}
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
