package client_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gsqld/gsqld/client"
)

// as creates a role that may read numbers, and returns the fixture with a client that logs in as it.
func (f *fixture) as(role string) *fixture {
	f.Helper()
	f.exec(fmt.Sprintf("CREATE USER %[1]s PASSWORD 'of %[1]s'; GRANT SELECT ON numbers TO %[1]s", role))
	other := *f
	other.url = strings.Replace(f.url, "gsql@", role+":of%20"+role+"@", 1)
	other.reconnect("")
	return &other
}

func (f *fixture) wantRefusal(err error, code, words string) {
	f.Helper()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		f.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func TestALeaseIsOnlyItsRolesAndTheAdministrators(t *testing.T) {
	onEachRoute(t, func(administrator *fixture) {
		owner, stranger := administrator.as("ada"), administrator.as("bob")
		h := owner.kept(1)
		id := value[string](owner, "SELECT lease_id FROM gsql_leases")
		closing := fmt.Sprintf("SELECT gsql_lease_close('%s')", id)

		stranger.wantLeases(0)
		_, err := stranger.client.Exec(stranger.Context(), "SELECT gsql_lease_renew($1)", id)
		stranger.wantRefusal(err, "42704", "does not exist")
		if value[bool](stranger, closing) {
			stranger.Error("another role closed the lease")
		}
		owner.wantLeases(1)
		owner.exec(fmt.Sprintf("SELECT gsql_lease_renew('%s')", id))
		check(owner.T, h.countsFrom(1))

		if role := value[string](administrator, "SELECT role FROM gsql_leases"); role != "ada" {
			administrator.Errorf("the lease is %s's", role)
		}
		if !value[bool](administrator, closing) {
			administrator.Error("the administrator could not close the lease")
		}
		owner.wantLeases(0)
		if owner.delivery == client.ByDescriptor { // CUDA promises nothing of a handle whose memory was freed.
			check(owner.T, h.countsFrom(1))
		}
		check(owner.T, h.release())
		check(owner.T, owner.kept(2).release())
	})
}

func TestEachRoleHasAQuotaOfItsOwn(t *testing.T) {
	for quota, limit := range map[string]string{"lease-count": "2", "lease-memory": "4MB"} {
		t.Run(quota, func(t *testing.T) {
			onEachRoute(t, func(administrator *fixture) {
				first, second := administrator.as("ada"), administrator.as("bob")
				kept := []*held{first.kept(0), first.kept(1)}
				_, err := first.open(first.Context(), first.client, countFrom, 2)
				first.wantRefusal(err, "53400", `role "ada" would exceed its `+quota+" quota")

				kept = append(kept, second.kept(2), second.kept(3))
				administrator.wantLeases(4)
				check(first.T, kept[0].release())
				kept[0] = first.kept(0)
				for i, h := range kept {
					check(first.T, h.countsFrom(i), h.release())
				}
				administrator.wantLeases(0)
			}, "--"+quota, limit)
		})
	}
}

func TestAnExportNeedsThePrivilegesOfItsQuery(t *testing.T) {
	onEachRoute(t, func(administrator *fixture) {
		reader := administrator.as("ada")
		administrator.exec("CREATE VIEW few AS SELECT n FROM numbers WHERE n < 2; GRANT SELECT ON few TO ada; REVOKE SELECT ON numbers FROM ada")
		_, err := reader.open(reader.Context(), reader.client, countFrom, 0)
		reader.wantRefusal(err, "42501", "permission denied for table numbers")
		administrator.wantLeases(0)
		reader.want(`n int64 ["0" "1"]`, "SELECT n FROM few ORDER BY n")
	})
}
