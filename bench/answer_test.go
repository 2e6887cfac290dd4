package main

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"time"
)

func TestAnswerAcceptsOnlyTiesAndQuotientDigits(t *testing.T) {
	db, err := openDuckDB("")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const text = `
		SELECT * FROM (VALUES (9.50, 'a', 1 / 3e0), (9.50, 'b', NULL), (0.00, 'c', 0), (0.00, 'd', 0), (-1.00, 'e', 0)) t(total, name, share)
		ORDER BY total DESC LIMIT 3`
	result, err := fetch(t.Context(), db, text)
	if err != nil {
		t.Fatal(err)
	}
	want, err := readAnswer(t.Context(), db, text, result)
	if err != nil {
		t.Fatal(err)
	}
	const a, b = "9.50,a,0.3333333333333333", "9.50,b,NULL"
	for _, test := range []struct {
		name  string
		rows  []string
		right bool
	}{
		{"one order of ties", []string{a, b, "0.00,c,0"}, true},
		{"the other, and the other row at the limit", []string{b, a, "0.00,d,0.00"}, true},
		{"a quotient's last digits", []string{"9.50,a,0.33333333333334", b, "0.00,c,0"}, true},
		{"a wrong quotient", []string{"9.50,a,0.333333333", b, "0.00,c,0"}, false},
		{"a wrong decimal", []string{a, b, "0.01,c,0"}, false},
		{"zero for NULL", []string{a, "9.50,b,0", "0.00,c,0"}, false},
		{"a row twice", []string{a, a, "0.00,c,0"}, false},
		{"out of order", []string{a, "0.00,c,0", b}, false},
		{"a row from past the limit", []string{a, b, "-1.00,e,0"}, false},
		{"too few rows", []string{a, b}, false},
		{"too many rows", []string{a, b, "0.00,c,0", "0.00,d,0"}, false},
		{"too few columns", []string{a, b, "0.00,c"}, false},
	} {
		var got [][][]byte
		for _, row := range test.rows {
			cells := bytes.Split([]byte(row), []byte(","))
			for i, cell := range cells {
				if string(cell) == "NULL" {
					cells[i] = nil
				}
			}
			got = append(got, cells)
		}
		if err := want.check(got); (err == nil) != test.right {
			t.Errorf("%s: %v", test.name, err)
		}
	}
}

func TestTiesFollowKeysThatTheResultLacks(t *testing.T) {
	db, err := openDuckDB("")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// NULL comes first, as in PostgreSQL, and the second tie reaches far past the limit.
	const text = "SELECT i FROM (FROM range(5000) ORDER BY 1) t(i) ORDER BY CASE WHEN i > 0 THEN i / 3000 END DESC LIMIT 2"
	want, err := readAnswer(t.Context(), db, text, [][]any{{0}, {3000}})
	if err != nil {
		t.Fatal(err)
	}
	for rows, right := range map[[2]string]bool{{"0", "3000"}: true, {"0", "4999"}: true, {"0", "2999"}: false, {"3000", "0"}: false} {
		if err := want.check([][][]byte{{[]byte(rows[0])}, {[]byte(rows[1])}}); (err == nil) != right {
			t.Errorf("%v: %v", rows, err)
		}
	}
}

func TestReportFailsOnAWrongAnswer(t *testing.T) {
	var out strings.Builder
	r := startReport(&out, stopwatch{hotRuns: 1})
	ref := reference{Times: times{Hot: 6 * time.Millisecond}, Answer: &answer{}}
	r.add(outcome{reference: ref, times: times{Hot: 2 * time.Millisecond}})
	r.add(outcome{reference: ref, times: times{Hot: time.Millisecond}, queryError: io.ErrUnexpectedEOF})
	if err := r.finish(); err == nil || !strings.Contains(out.String(), "3.00x  1 of 2 right") {
		t.Errorf("error %v after\n%s", err, &out)
	}
}
