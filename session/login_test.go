package session_test

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

// newLocalPeer returns this process as the client of a loopback connection.
func newLocalPeer(t *testing.T) auth.Peer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, dialErr := net.Dial("tcp", listener.Addr().String())
	if dialErr != nil {
		t.Fatal(dialErr)
	}
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return auth.NewPeer(server)
}

func connectAs(t *testing.T, db *session.Database, role string) *user {
	t.Helper()
	s, err := db.Connect(role, session.DatabaseName, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &user{Session: s, t: t}
}

func codeOf(err error) sqlerr.Code {
	if err == nil {
		return ""
	}
	return sqlerr.From(err).Code
}

func TestTrustAndPasswordAuthentication(t *testing.T) {
	db := newDatabase(t, session.Config{})
	u := connect(t, db)
	local := newLocalPeer(t)
	remote := auth.Peer{Address: netip.MustParseAddrPort("192.0.2.1:1")} // Nothing connects to this address.
	try := func(expected sqlerr.Code, role, password string, from auth.Peer) {
		t.Helper()
		credential, err := db.Authenticator().LoginWithPassword(role, password, from)
		if err == nil {
			_, err = db.Authenticator().Validate(credential)
		}
		if codeOf(err) != expected {
			t.Errorf("%s with %q from %s: got %v, expected %q", role, password, from.Address, err, expected)
		}
	}
	u.run("CREATE USER ada PASSWORD 'pässword\u00a0'; CREATE USER bob; CREATE ROLE staff PASSWORD 'x'")
	try("", "gsql", "", local)
	try("", "bob", "", local)
	try("28000", "gsql", "", local.AsProxy())
	try("28000", "bob", "guess", local.AsProxy())
	try("28000", "gsql", "", auth.Peer{Address: local.Address})
	try("", "ada", "pässword ", local.AsProxy())
	try("28P01", "gsql", "", remote)
	try("28P01", "bob", "guess", remote)
	try("28P01", "nobody", "guess", remote)
	try("28P01", "ada", "", local)
	try("28P01", "ada", "guess", local)
	try("", "ada", "pässword ", remote) // Both are normalised.
	try("28000", "staff", "x", local)

	trusted, _ := db.Authenticator().LoginWithPassword("bob", "", local)
	if err := db.SetPassword(t.Context(), "first"); err != nil {
		t.Fatal(err)
	}
	try("28P01", "gsql", "", local)
	try("28P01", "bob", "", local)
	try("28P01", "nobody", "guess", local)
	try("", "gsql", "first", remote)

	outdated, _ := db.Authenticator().LoginWithPassword("gsql", "first", local)
	u.expect(`ALTER ROLE gsql PASSWORD 'second'; REVOKE CONNECT ON DATABASE gsql FROM PUBLIC => ALTER ROLE; REVOKE`)
	try("42501", "ada", "pässword ", local)
	for _, credential := range []auth.Credential{trusted, outdated, {}} {
		if _, err := db.Open(credential, session.DatabaseName, nil); codeOf(err) != "28000" {
			t.Errorf("an old credential of %q gives %v", credential.Role(), err)
		}
	}
}

func TestBootstrapSuperuserCannotBeDisabled(t *testing.T) {
	db := newDatabase(t, session.Config{})
	connect(t, db).run("CREATE USER boss SUPERUSER")
	connectAs(t, db, "boss").expect(`
		DROP ROLE gsql => ERROR 2BP01
		ALTER ROLE gsql NOSUPERUSER => ERROR 0A000
		ALTER ROLE gsql NOLOGIN => ERROR 0A000
		ALTER ROLE gsql RENAME TO other => ERROR 0A000
		ALTER ROLE gsql PASSWORD 'md5aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' => ERROR 0A000`)
}

func TestRoleChangesApplyToOpenSessions(t *testing.T) {
	db := newDatabase(t, session.Config{})
	admin := connect(t, db)
	admin.run("CREATE ROLE staff; CREATE USER ada IN ROLE staff; CREATE TABLE t AS SELECT 1; GRANT SELECT ON t TO staff")
	ada := connectAs(t, db, "ada")
	ada.expect(`
		SET ROLE gsql => ERROR 42501
		SELECT set_config('role', 'gsql', false) => ERROR 55P02
		SET SESSION AUTHORIZATION gsql => ERROR 0A000
		SET ROLE staff; SET SESSION AUTHORIZATION DEFAULT; SHOW role => SET; SET; none
		SET ROLE staff => SET
		DISCARD ALL => DISCARD ALL
		SHOW role => none
		PREPARE p AS TABLE t; SET ROLE staff; RESET ALL; SHOW role; EXECUTE p => PREPARE; SET; RESET; staff; 1`)
	admin.run("REVOKE staff FROM ada")
	ada.expect(`
		EXECUTE p => ERROR 42501
		RESET ROLE; SELECT current_user => RESET; ada
		EXECUTE p => ERROR 42501`)
	admin.expect(`DROP ROLE ada; CREATE USER ada SUPERUSER => DROP ROLE; CREATE ROLE`)
	ada.expect(`TABLE t => ERROR 28000`)
}

func TestAnErrorShowsNoRowToARoleThatMayNotRead(t *testing.T) {
	db := newDatabase(t, session.Config{})
	admin := connect(t, db)
	admin.run(`CREATE USER ada; CREATE TABLE t (n int NOT NULL CHECK (n > 0), word text, UNIQUE (n, word));
		INSERT INTO t VALUES (1, 'secret'), (2, 'secret'); GRANT UPDATE ON t TO ada`)
	for u, shown := range map[*user]bool{admin: true, connectAs(t, db, "ada"): false} {
		for _, value := range []string{"NULL", "0", "1"} {
			err := u.Run(t.Context(), "UPDATE t SET n = "+value, u)
			if err == nil || strings.Contains(sqlerr.From(err).Detail, "secret") != shown {
				t.Errorf("setting %s gives %#v", value, err)
			}
		}
	}
}

func TestFileAccessNeedsARoleAndStaysInImportDirectory(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "import")
	for _, err := range []error{
		os.Mkdir(dir, 0o700), os.WriteFile(dir+"/in.csv", []byte("n\n1\n"), 0o600), os.WriteFile(outer+"/secret.csv", []byte("n\n2\n"), 0o600),
		os.Symlink(outer, dir+"/up"), os.Symlink("../secret.csv", dir+"/link.csv"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	db := newDatabase(t, session.Config{ImportDir: dir})
	admin := connect(t, db)
	admin.run("CREATE USER ada; CREATE TABLE t (n int); GRANT ALL ON t TO ada")
	ada := connectAs(t, db, "ada")
	ada.expect(`
		SELECT * FROM read_csv('in.csv') => ERROR 42501
		SELECT * FROM read_parquet('in.csv') => ERROR 42501
		SELECT * FROM gsql_export_arrow('SELECT * FROM read_csv(''in.csv'')') => ERROR 42501
		COPY t FROM 'in.csv' (FORMAT csv, HEADER) => ERROR 42501`)
	admin.run("GRANT pg_read_server_files TO ada")
	ada.expect(`
		SELECT * FROM read_csv('in.csv'); COPY t FROM 'in.csv' (FORMAT csv, HEADER) => 1; COPY 1
		COPY t TO 'out.csv' => ERROR 42501`)
	admin.run("GRANT pg_write_server_files TO ada")
	ada.expect(`COPY t TO 'out.csv' => COPY 1`)
	for _, path := range []string{"../secret.csv", "up/secret.csv", outer + "/secret.csv", dir + "/../secret.csv"} {
		admin.expect(`
			SELECT * FROM read_csv('` + path + `') => ERROR 42501
			COPY t FROM '` + path + `' (FORMAT csv, HEADER) => ERROR 42501
			COPY t TO '` + path + `' => ERROR 42501`)
	}
	admin.expect(`
		SELECT * FROM read_csv('link.csv') => ERROR 42501
		SELECT * FROM read_csv('l*.csv') => ERROR 42501
		SELECT * FROM read_csv('*/secret.csv') => ERROR 58P01`)
}

func TestLimitsOnSessions(t *testing.T) {
	db := newDatabase(t, session.Config{MaxSessions: 3})
	refused := func(role string) {
		t.Helper()
		if _, err := db.Connect(role, session.DatabaseName, nil); codeOf(err) != "53300" {
			t.Errorf("%s: got %v", role, err)
		}
	}
	connect(t, db).run("CREATE USER ada CONNECTION LIMIT 1; CREATE USER bob")
	ada := connectAs(t, db, "ada")
	refused("ada")
	ada.Close()
	connectAs(t, db, "ada")
	connectAs(t, db, "bob")
	refused("bob")
	for range 3 {
		connect(t, db)
	}
	refused("gsql")
}
