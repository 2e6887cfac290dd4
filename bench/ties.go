package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readAnswer learns which rows of a query's result may change places. Its sort keys need not be
// among its columns, so it runs twice more, with ties broken by all columns upward and then downward.
// A tie ends wherever both runs have given the same rows so far.
func readAnswer(ctx context.Context, db *sql.DB, text string, result [][]any) (*answer, error) {
	a, parts := &answer{Count: len(result)}, splitQuery(text)
	if parts.orderBy == "" || a.Count < min(2, parts.limit) {
		a.Ties = [][]row{newRows(result)}
		return a, nil
	}
	// The last tie may reach past the LIMIT by any number of rows.
	for limit := 2*a.Count + 1000; ; limit *= 100 {
		up, upErr := fetch(ctx, db, parts.breakTies(len(result[0]), "ASC", limit))
		down, downErr := fetch(ctx, db, parts.breakTies(len(result[0]), "DESC", limit))
		if err := errors.Join(upErr, downErr); err != nil {
			return nil, err
		}
		if a.Ties = findTies(newRows(up), newRows(down), a.Count); a.Ties != nil {
			return a, nil
		}
		if len(up) < limit {
			return nil, errors.New("DuckDB gives other rows from run to run")
		}
	}
}

// findTies returns the ties that hold the first count rows, or nil if the last of them does not end.
func findTies(up, down []row, count int) (ties [][]row) {
	surplus := map[string]int{}
	tally := func(r row, change int) {
		key := r.key()
		if surplus[key] += change; surplus[key] == 0 {
			delete(surplus, key)
		}
	}
	start := 0
	for i := range min(len(up), len(down)) {
		tally(up[i], 1)
		tally(down[i], -1)
		if len(surplus) == 0 {
			ties, start = append(ties, up[start:i+1]), i+1
			if start >= count {
				return ties
			}
		}
	}
	return nil
}

// key leaves out a double's last digits, which depend on the order in which threads add.
func (r row) key() string {
	r = slices.Clone(r)
	for i, c := range r {
		if c.Double {
			value, _ := strconv.ParseFloat(c.Text, 64) // newCell wrote it
			r[i].Text = fmt.Sprint(float32(value))
		}
	}
	return fmt.Sprintf("%#v", r)
}

// queryParts is a query cut at its outermost ORDER BY and LIMIT.
type queryParts struct {
	body, orderBy, offset string
	limit                 int
}

var (
	finalLimit = regexp.MustCompile(`(?i)\sLIMIT\s+([1-9]\d{0,8})(\s+OFFSET\s+\d+)?$`)
	orderBy    = regexp.MustCompile(`(?i)\bORDER\s+BY\s`)
)

func splitQuery(text string) queryParts {
	p := queryParts{body: text, limit: math.MaxInt}
	if match := finalLimit.FindStringSubmatch(text); match != nil {
		p.limit, _ = strconv.Atoi(match[1]) // the pattern admits only what parses
		p.body, p.offset = strings.TrimSuffix(text, match[0]), match[2]
	}
	for _, at := range orderBy.FindAllStringIndex(p.body, -1) {
		if before := p.body[:at[0]]; strings.Count(before, "(") == strings.Count(before, ")") {
			p.body, p.orderBy = before, p.body[at[0]:]
			break
		}
	}
	return p
}

func (p queryParts) breakTies(columns int, direction string, limit int) string {
	var text strings.Builder
	text.WriteString(p.body + p.orderBy)
	for i := range columns {
		fmt.Fprintf(&text, ", %d %s", i+1, direction)
	}
	fmt.Fprintf(&text, " LIMIT %d%s", limit, p.offset)
	return text.String()
}
