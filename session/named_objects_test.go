package session_test

import (
	"strings"
	"testing"
)

func TestNamedObjectMemoryIsLimited(t *testing.T) {
	u := newUser(t)
	// The symbols in a comment count too: these are 340 MiB each, and cheap to parse.
	long := " /*" + strings.Repeat("+", 873_000) + "*/ SELECT 1"
	u.run("CREATE VIEW wide AS SELECT repeat('a', 6000000) AS s; PREPARE a AS" + long + "; PREPARE b AS" + long)
	u.run("DECLARE c CURSOR WITH HOLD FOR" + long)
	for _, text := range []string{"PREPARE d AS" + long, "DECLARE d CURSOR WITH HOLD FOR TABLE wide"} {
		if got := u.run(text); got != "ERROR 54000" {
			t.Errorf("%.45s gives %s", text, got)
		}
	}
	statement, err := u.Prepare("small", "TABLE wide", nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := u.Bind("", statement, nil); err != nil {
		t.Errorf("the unnamed portal gives %v", err)
	}
	if _, err := u.Bind("named", statement, nil); codeOf(err) != "54000" {
		t.Errorf("a named portal gives %v", err)
	}
	u.expect(`
		DEALLOCATE a => DEALLOCATE
		DECLARE d CURSOR WITH HOLD FOR TABLE wide => DECLARE CURSOR`)
}
