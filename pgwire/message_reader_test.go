package pgwire_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
	"github.com/gsqld/gsqld/storage"
)

func TestLargeMessagesAreChargedToTheMemoryBudget(t *testing.T) {
	const budgetBytes = 16 << 20
	db := session.NewDatabase(session.Config{Store: storage.NewMemory(), Memory: budgetBytes})
	t.Cleanup(db.Close)
	s := startServer(t, func(s *server) { s.Server, s.db = pgwire.NewServer(db, slog.New(slog.DiscardHandler)), db })
	p, large := s.connectProtocolClient(), strings.Repeat("x", 2<<20)
	batch := []pgproto3.FrontendMessage{bind("", "length", large), execute("", 0), sync}
	p.exchange("ParseComplete Ready(I)", parse("length", "SELECT length($1)"), sync)
	p.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (s text)"))
	for range 8 { // more than the budget in all
		p.exchange(`BindComplete "2097152" SELECT_1 Ready(I)`, batch...)
	}

	other := db.ReserveMemory()
	if err := other.Grow(budgetBytes - 3<<20); err != nil {
		t.Fatal(err)
	}
	p.exchange("53200 Ready(I)", batch...)
	p.exchange("53200 Ready(I)", query("INSERT INTO t VALUES ('"+large+"')"))
	other.Release()
	p.exchange(`BindComplete "2097152" SELECT_1 Ready(I)`, batch...)

	// One CopyData may exceed the budget.
	const lineCount = 34 << 10
	p.exchange("CopyInResponse COPY_34816 Ready(I)", query("COPY t FROM STDIN"), copyData(strings.Repeat(large[:1023]+"\n", lineCount)), &pgproto3.CopyDone{})
}
