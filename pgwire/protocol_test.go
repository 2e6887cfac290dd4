package pgwire_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// unboundedQuery has too many rows to materialize, so a portal on it must be suspended.
const unboundedQuery = "SELECT n FROM generate_series(1, 1000000000000000) n"

func TestSimpleQuery(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("EmptyQueryResponse Ready(I)", query(" ; -- nothing"))
	p.exchange(`RowDescription "1|a" SELECT_1 RowDescription "" SELECT_1 Ready(I)`, query("SELECT 1, 'a'; SELECT"))
	p.exchange("22021 Ready(I)", query("SELECT '\xff'"))
	p.exchange("BEGIN SET TimeZone=Asia/Tokyo Ready(T)", query("BEGIN; SET TIME ZONE 'Asia/Tokyo'"))
	p.exchange("42601 Ready(E)", query("nonsense"))
	p.exchange("ROLLBACK TimeZone=UTC Ready(I)", query("COMMIT"))
	p.exchange("NoticeResponse COMMIT Ready(I)", query("COMMIT"))
}

func TestPreparedStatements(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("ParseComplete [21,1082] RowDescription", parse("s", "SELECT $1 + 1, $2::date", 21), describe('S', "s"), flush)
	p.exchange("22P02 Ready(I)", bind("", "s", "x", "2024-01-01"), sync)
	p.exchange("08P01 Ready(I)", bind("", "s", "1"), sync)
	p.exchange("42P05 Ready(I)", parse("s", "SELECT 1"), sync)
	p.exchange("42601 Ready(I)", parse("", "SELECT 1; SELECT 2"), sync)
	p.exchange("42P18 Ready(I)", parse("", "SELECT $2::int"), sync)
	p.exchange("0A000 Ready(I)", parse("", "SELECT $1", 600), sync)

	mixed := bind("", "s", "\x00\x02", "2024-01-01")
	mixed.ParameterFormatCodes, mixed.ResultFormatCodes = []int16{1, 0}, []int16{1, 0}
	p.exchange(`BindComplete RowDescription "\x00\x00\x00\x03|2024-01-01" SELECT_1 Ready(I)`, mixed, describe('P', ""), execute("", 0), sync)
	mixed.ResultFormatCodes = []int16{1, 1, 1}
	p.exchange("08P01 Ready(I)", mixed, sync)

	p.exchange("CloseComplete 26000 Ready(I)", &pgproto3.Close{ObjectType: 'S', Name: "s"}, describe('S', "s"), sync)
	p.exchange("ParseComplete BindComplete NoData EmptyQueryResponse Ready(I)", parse("", ""), bind("", ""), describe('P', ""), execute("", 0), sync)
}

func TestStatementWhoseTableChanged(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (x int)"))
	p.exchange("ParseComplete Ready(I)", parse("s", "TABLE t"), sync)
	p.exchange("DROP_TABLE CREATE_TABLE Ready(I)", query("DROP TABLE t; CREATE TABLE t (x text)"))
	p.exchange("0A000 Ready(I)", bind("", "s"), execute("", 0), sync)
}

func TestErrorRollsBackAndSkipsUntilSync(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (x int NOT NULL)"))
	p.exchange("ParseComplete BindComplete INSERT_0_1 Ready(I) BindComplete INSERT_0_1 BindComplete 23502",
		parse("s", "INSERT INTO t VALUES (nullif($1::int, 0))"), bind("", "s", "1"), execute("", 0), sync,
		bind("", "s", "2"), execute("", 0), bind("", "s", "0"), execute("", 0), flush)
	p.exchange("Ready(I)", bind("", "s", "3"), execute("", 0), query("DROP TABLE t"), sync)
	p.exchange("BindComplete INSERT_0_1 55000 Ready(I)", bind("", "s", "4"), execute("", 0), execute("", 0), sync)
	p.exchange(`RowDescription "1" SELECT_1 Ready(I)`, query("TABLE t"))
}

func TestPortalsWithRowLimits(t *testing.T) {
	p := startServer(t).connectProtocolClient()
	p.exchange("BEGIN SELECT_3 Ready(T)", query("BEGIN; CREATE TABLE t AS SELECT * FROM generate_series(1, 3)"))
	p.exchange(`ParseComplete BindComplete BindComplete "1" "2" PortalSuspended Ready(T)`,
		parse("", "TABLE t"), bind("a", ""), bind("b", ""), execute("a", 2), sync)
	p.exchange("INSERT_0_1 Ready(T)", query("INSERT INTO t VALUES (4)"))
	p.exchange(`"1" PortalSuspended "3" SELECT_1 SELECT_0 "2" "3" SELECT_2 Ready(T)`,
		execute("b", 1), execute("a", 2), execute("a", 2), execute("b", 0), sync)
	p.exchange("ParseComplete 42P03 Ready(E)", parse("", "TABLE t"), bind("a", ""), sync)
}

func TestSuspendedPortalEnds(t *testing.T) {
	s := startServer(t)
	for name, end := range map[string]func(*protocolClient){
		"close": func(p *protocolClient) {
			p.exchange("CloseComplete", &pgproto3.Close{ObjectType: 'P', Name: "p"}, flush)
		},
		"commit":    func(p *protocolClient) { p.exchange("COMMIT Ready(I)", query("COMMIT")) },
		"rollback":  func(p *protocolClient) { p.exchange("ROLLBACK Ready(I)", query("ROLLBACK")) },
		"savepoint": func(p *protocolClient) { p.exchange("ROLLBACK Ready(T)", query("ROLLBACK TO a")) },
	} {
		t.Log(name)
		p := s.connectProtocolClient()
		p.exchange("BEGIN SAVEPOINT Ready(T)", query("BEGIN; SAVEPOINT a"))
		p.exchange(`ParseComplete BindComplete "1" PortalSuspended`, parse("", unboundedQuery), bind("p", ""), execute("p", 1), flush)
		end(p)
		p.exchange("34000", execute("p", 1), sync)
	}

	p := s.connectProtocolClient()
	p.exchange(`ParseComplete BindComplete "1" PortalSuspended Ready(I) 34000 Ready(I)`,
		parse("", unboundedQuery), bind("p", ""), execute("p", 1), sync, execute("p", 1), sync)
	p.exchange(`BindComplete "1" PortalSuspended`, bind("p", ""), execute("p", 1), flush)
}

func TestRowsStreamUntilDisconnect(t *testing.T) {
	startServer(t).connectProtocolClient().exchange(`RowDescription "1" "2" "3"`, query(unboundedQuery))
}

func TestCopyMessages(t *testing.T) {
	p, done := startServer(t).connectProtocolClient(), &pgproto3.CopyDone{}
	p.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (x int)"))
	p.exchange("ParseComplete BindComplete CopyInResponse", parse("", "COPY t FROM STDIN"), bind("", ""), execute("", 0), sync)
	p.exchange("COPY_2 Ready(I)", copyData("1\n2"), copyData(""), copyData("3\n"), done, sync)
	p.exchange("CopyInResponse 57014 Ready(I)", query("COPY t FROM STDIN"), copyData("4\n"), &pgproto3.CopyFail{Message: "no"})
	p.exchange("CopyInResponse 22P02 Ready(I)", query("COPY t FROM STDIN"), copyData("x\n"), copyData("5\n"), done)
	p.exchange("CopyOutResponse CopyData CopyData CopyDone COPY_2 Ready(I)", query("COPY t TO STDOUT"))
	p.exchange("CopyInResponse 08P01 EOF", query("COPY t FROM STDIN"), query("SELECT 1"))
}

func TestBadMessagesEndOnlyTheirConnection(t *testing.T) {
	s := startServer(t)
	for _, bytes := range []string{"Q\x7f\xff\xff\xff", "?\x00\x00\x00\x04", "B\x00\x00\x00\x05x", "Q\x00\x00\x00\x00"} {
		p := s.connectProtocolClient()
		if _, err := p.socket.Write([]byte(bytes)); err != nil {
			t.Fatal(err)
		}
		p.exchange("08P01 EOF")
	}
}
