package testserver

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gsqld/gsqld/internal/testenv"
)

// PostgreSQL runs a cluster that listens only on a socket in its own private directory, and
// returns its connection string without a database. The options go to the server.
func PostgreSQL(t testing.TB, options ...string) string {
	programs := findPostgreSQL(t)
	dir, err := os.MkdirTemp("", "sqltest-") // the parent of t.TempDir is closed to other users
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	owner := handOver(t, dir)
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(programs, program), append(args, "--pgdata=data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		if output, err := cmd.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("%s: %v\n%s%s", program, err, output, log)
		}
	}
	run("initdb", "--username=gsql", "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync")
	run("pg_ctl", "start", "--log=log",
		"--options=-h '' -p 5432 -k '"+dir+"' -c fsync=off -c jit=off -c timezone=UTC -c work_mem=64MB "+strings.Join(options, " "))
	t.Cleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
	return fmt.Sprintf("host='%s' port=5432 user=gsql", dir)
}

func findPostgreSQL(t testing.TB) string {
	for _, program := range []string{"/usr/lib/postgresql/15/bin/initdb", "/usr/pgsql-15/bin/initdb", "initdb"} {
		file, err := exec.LookPath(program)
		if err != nil {
			continue
		}
		if version, _ := exec.Command(file, "--version").Output(); strings.Contains(string(version), "(PostgreSQL) 15.") {
			return filepath.Dir(file)
		}
	}
	testenv.Missing(t, "PostgreSQL 15: install postgresql-15, or put its initdb and pg_ctl on PATH")
	return ""
}

// handOver gives dir to nobody if the test runs as root, which PostgreSQL refuses to be. It returns
// whom to run PostgreSQL as, or nil for the present user.
func handOver(t testing.TB, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(nobody.Uid) // both are decimal on Linux
	gid, _ := strconv.Atoi(nobody.Gid)
	if err := os.Chown(dir, uid, gid); err != nil {
		t.Fatal(err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
