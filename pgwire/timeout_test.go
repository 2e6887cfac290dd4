package pgwire_test

import (
	"testing"
	"time"
)

func TestTransactionTimeoutTerminatesTheSession(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.connectProtocolClient()
	admin.exchange("CREATE_TABLE Ready(I)", query("CREATE TABLE t (x int)"))
	// expectedByPeer has the messages that precede 25P04.
	expectedByPeer := map[*protocolClient]string{}
	for text, expected := range map[string]string{
		"BEGIN":                                 "BEGIN Ready(T)",
		"SELECT pg_sleep(3600)":                 "RowDescription",
		"COPY t FROM STDIN":                     "CopyInResponse",
		"BEGIN; INSERT INTO t SELECT 1":         "BEGIN INSERT_0_1 Ready(T)",
		"BEGIN; SAVEPOINT a; SELECT x":          "BEGIN SAVEPOINT 42703 Ready(E)",
		"BEGIN; SET transaction_timeout = '1h'": "BEGIN SET Ready(T)",
		"INSERT INTO t SELECT 1; SET statement_timeout = 500; SELECT pg_sleep(3600)": "INSERT_0_1 SET RowDescription",
	} {
		p := s.connectProtocolClient()
		p.exchange("SET Ready(I)", query("SET transaction_timeout = 500"))
		p.exchange("", query(text))
		expectedByPeer[p] = expected
	}
	s.connectProtocolClient().exchange("BEGIN SET Ready(T) 25P04 EOF", query("BEGIN; SET LOCAL transaction_timeout = 500"))
	for p, expected := range expectedByPeer {
		p.exchange(expected + " 25P04 EOF")
	}
	admin.exchange("RowDescription SELECT_0 Ready(I)", query("TABLE t"))
}

func TestTransactionTimerStops(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var peers []*protocolClient
	for text, expected := range map[string]string{
		"SET transaction_timeout = 500":                                     "SET Ready(I)",
		"BEGIN; SET transaction_timeout = 500; COMMIT":                      "BEGIN SET COMMIT Ready(I)",
		"BEGIN; SET transaction_timeout = 500; SET transaction_timeout = 0": "BEGIN SET SET Ready(T)",
		"BEGIN; SET transaction_timeout = 500; RESET ALL":                   "BEGIN SET RESET Ready(T)",
		"BEGIN; SET transaction_timeout = 500; SELECT x":                    "BEGIN SET 42703 Ready(E)",
		"BEGIN; SAVEPOINT a; SET transaction_timeout = 500; ROLLBACK TO a":  "BEGIN SAVEPOINT SET ROLLBACK Ready(T)",
	} {
		p := s.connectProtocolClient()
		p.exchange(expected, query(text))
		peers = append(peers, p)
	}
	time.Sleep(time.Second)
	for _, p := range peers {
		p.exchange("EmptyQueryResponse", query(""))
	}
}
