package web_test

import (
	"strings"
	"testing"

	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
	"github.com/gsqld/gsqld/web"
)

func TestLargeRequestsAreChargedToTheMemoryBudget(t *testing.T) {
	const budgetBytes = 16 << 20
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), Memory: budgetBytes})
	s, large := serveDatabase(t, db, web.Config{}), strings.Repeat("x", 2<<20)
	body := `{"sql": "SELECT length($1)", "params": ["` + large + `"]}`
	other := db.ReserveMemory()
	if err := other.Grow(budgetBytes - 3<<20); err != nil {
		t.Fatal(err)
	}
	s.expect("POST", "/api/query", body, 400, "53200")
	other.Release()
	for range 8 { // more than the budget in all
		s.expect("POST", "/api/query", body, 200, `"2097152"`)
	}
	s.expect("POST", "/api/login", `{"password": "`+large+`"}`, 400, "larger than 1048576 bytes")
}
