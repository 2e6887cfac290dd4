// Package sqltest replays scripts of SQL and expected answers against a server that speaks
// PostgreSQL's protocol. docs/testing.md describes the format.
package sqltest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const separator = "----"

// Script is a parsed test file.
type Script struct {
	Name    string
	records []*record
	lines   []string
}

type record struct {
	line, end int // the record is lines[line:end] of its script
	split     int // where its separator is, or end
	isQuery   bool
	sql       string
	body      []string // a query's answer, or the input of COPY FROM STDIN
	code      string   // the SQLSTATE it must fail with, or ""
	setup     bool     // it only makes tables, so the engine does not matter

	ordered  bool // the rows must come in the order given
	approx   bool // numbers may differ in scale and in their last digits
	names    bool // the answer's heading holds column names as well as types
	cpu      bool // the GPU engine may refuse it
	contract bool // gsqld differs from PostgreSQL here by design
}

// Load parses the named script of files.
func Load(files fs.FS, name string) (*Script, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	s := &Script{Name: name, lines: strings.Split(strings.TrimRight(string(text), "\n"), "\n")}
	for at := 0; at < len(s.lines); at++ {
		if s.lines[at] == "" || strings.HasPrefix(s.lines[at], "#") {
			continue
		}
		r := s.cutRecord(at)
		if err := r.parseHeader(strings.Fields(s.lines[at]), files, path.Dir(name)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, at+1, err)
		}
		s.records = append(s.records, r)
		at = r.end
	}
	return s, nil
}

// cutRecord takes the lines from at to the next blank one.
func (s *Script) cutRecord(at int) *record {
	r := &record{line: at, end: len(s.lines)}
	if blank := slices.Index(s.lines[at:], ""); blank >= 0 {
		r.end = at + blank
	}
	r.split = r.end
	if i := slices.Index(s.lines[at+1:r.end], separator); i >= 0 {
		r.split = at + 1 + i
		r.body = s.lines[r.split+1 : r.end]
	}
	r.sql = strings.Join(s.lines[at+1:r.split], "\n")
	return r
}

func (r *record) parseHeader(words []string, files fs.FS, dir string) error {
	var markers []string
	switch {
	case len(words) == 2 && words[0] == "include" && r.end == r.line+1:
		text, err := fs.ReadFile(files, path.Join(dir, words[1]))
		r.sql, r.setup = string(text), true
		return err
	case len(words) >= 3 && (words[0] == "statement" || words[0] == "query") && words[1] == "error":
		r.code, markers = words[2], words[3:]
	case len(words) >= 2 && words[0] == "statement" && words[1] == "ok":
		markers = words[2:]
	case len(words) >= 1 && words[0] == "query":
		markers = words[1:]
	default:
		return errors.New("a record starts with statement ok, statement error, query or include")
	}
	r.isQuery = words[0] == "query"
	flags := map[string]*bool{"ordered": &r.ordered, "approx": &r.approx, "names": &r.names, "cpu": &r.cpu, "contract": &r.contract}
	for _, marker := range markers {
		if flags[marker] == nil {
			return fmt.Errorf("unknown marker %q", marker)
		}
		*flags[marker] = true
	}
	if r.sql == "" {
		return errors.New("the record has no SQL")
	}
	return nil
}

// withAnswers returns the script's text with the given answers in place of the expected ones.
func (s *Script) withAnswers(answers map[*record][]string) string {
	var lines []string
	copied := 0
	for _, r := range s.records {
		if answer, ok := answers[r]; ok {
			lines = slices.Concat(lines, s.lines[copied:r.split], []string{separator}, answer)
			copied = r.end
		}
	}
	return strings.Join(append(lines, s.lines[copied:]...), "\n") + "\n"
}
