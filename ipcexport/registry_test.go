package ipcexport

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gsqld/gsqld/format/arrow"
	"github.com/gsqld/gsqld/internal/memfd"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	leaseDuration = time.Minute
	resultSize    = 2 << 20
	content       = "a result"
)

// fixture is a registry whose results are counted.
type fixture struct {
	*Registry
	t         *testing.T
	allocated atomic.Int64
}

func newFixture(t *testing.T, config Config) *fixture {
	f := &fixture{Registry: NewRegistry(config), t: t}
	t.Cleanup(func() {
		f.Close()
		f.expectAllocated("after the registry's end", 0)
	})
	return f
}

// connect takes a role whose name is one letter.
func (f *fixture) connect(role string) *Holder {
	holder := f.Connect()
	holder.SetRole(Role{ID: uint32(role[0]), Name: role, Administrator: role == "z"})
	return holder
}

func (f *fixture) export(h *Holder, byDescriptor bool) (lease, error) {
	return h.export(f.t.Context(), leaseDuration, func(_ context.Context, admit arrow.AdmitFunc) (*arrow.Export, error) {
		result := arrow.NewExport(arrow.NewLayout(1))
		if err := admit(result.Size()); err != nil {
			return nil, err
		}
		file, err := memfd.Sealed(result.Size(), func(memory []byte) error {
			copy(memory, content)
			return nil
		})
		if byDescriptor {
			result.File = file
		}
		f.allocated.Add(1)
		result.Free = func() error {
			f.allocated.Add(-1)
			return file.Close()
		}
		return result, err
	})
}

func (f *fixture) mustExport(h *Holder, byDescriptor bool) lease {
	f.t.Helper()
	l, err := f.export(h, byDescriptor)
	if err != nil {
		f.t.Fatal(err)
	}
	return l
}

func (f *fixture) expectAllocated(when string, expected int64) {
	f.t.Helper()
	if got := f.allocated.Load(); got != expected {
		f.t.Errorf("%s: %d results are allocated, expected %d", when, got, expected)
	}
}

func expectCode(t *testing.T, what string, err error, expected sqlerr.Code) {
	t.Helper()
	if err == nil || sqlerr.From(err).Code != expected {
		t.Errorf("%s: got %v, expected %s", what, err, expected)
	}
}

func advanceTime(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestExpiredHandleLeaseStaysAllocatedAndBlocksExports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Config{})
		holder := f.connect("a")
		l := f.mustExport(holder, false)
		advanceTime(leaseDuration - time.Second)
		if renewed, err := holder.renewLease(l.id); err != nil || time.Until(renewed.expires) != leaseDuration {
			t.Errorf("renewal gives %v, %v", renewed.expires, err)
		}
		advanceTime(leaseDuration)
		f.expectAllocated("after expiry", 1)
		_, err := holder.renewLease(l.id)
		expectCode(t, "late renewal", err, sqlerr.ObjectNotInPrerequisiteState)
		_, err = f.export(holder, false)
		expectCode(t, "the holder's export", err, sqlerr.ObjectNotInPrerequisiteState)
		f.mustExport(f.connect("a"), false)

		if wasOpen, err := holder.closeLease(l.id); !wasOpen || err != nil {
			t.Errorf("closing the expired lease gives %v, %v", wasOpen, err)
		}
		f.mustExport(holder, false)
	})
}

func TestDescriptorLeaseExpiresUnlessClaimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, Config{})
		holder := f.connect("a")
		unclaimed, renewed, claimed := f.mustExport(holder, true), f.mustExport(holder, true), f.mustExport(holder, true)
		advanceTime(leaseDuration / 2)
		_, renewErr := holder.renewLease(renewed.id)
		if _, err := f.claim(claimed.ticket); errors.Join(renewErr, err) != nil {
			t.Fatal(renewErr, err)
		}
		advanceTime(leaseDuration / 2)
		f.expectAllocated("after one term", 2)
		if _, err := f.claim(unclaimed.ticket); err == nil {
			t.Error("an expired ticket is taken")
		}
		advanceTime(leaseDuration)
		f.expectAllocated("after two terms", 1)
		if l, err := holder.renewLease(claimed.id); err != nil || !l.expiresAt().Null {
			t.Errorf("renewing a claimed lease gives %v, %v", l.expiresAt(), err)
		}
	})
}

func TestLeaseBelongsToItsRole(t *testing.T) {
	f := newFixture(t, Config{})
	owner, otherRole, administrator := f.connect("a"), f.connect("b"), f.connect("z")
	l := f.mustExport(owner, false)
	_, err := otherRole.renewLease(l.id)
	expectCode(t, "a stranger's renewal", err, sqlerr.UndefinedObject)
	_, _ = otherRole.closeLease(l.id)
	otherRole.Close()
	administrator.Close()
	if otherRole.Bytes() != 0 || owner.Bytes() != resultSize || administrator.Bytes() != resultSize {
		t.Errorf("the stranger sees %d bytes, the owner %d, the administrator %d", otherRole.Bytes(), owner.Bytes(), administrator.Bytes())
	}
	if wasOpen, err := administrator.closeLease(l.id); !wasOpen || err != nil {
		t.Errorf("the administrator's close gives %v, %v", wasOpen, err)
	}
	f.expectAllocated("after that", 0)
}

func TestLoginRoleCanAccessLeasesCreatedAfterSetRole(t *testing.T) {
	f := newFixture(t, Config{})
	creator, second, other := f.connect("t"), f.connect("a"), f.connect("b")
	creator.SetRole(Role{ID: 't', Name: "t", LoginID: 'a'})
	other.SetRole(Role{ID: 'b', Name: "b", LoginID: 'a'})
	l := f.mustExport(creator, false)
	_, err := other.renewLease(l.id)
	expectCode(t, "a renewal in a third role", err, sqlerr.UndefinedObject)
	if wasOpen, err := second.closeLease(l.id); !wasOpen || err != nil {
		t.Errorf("the second connection's close gives %v, %v", wasOpen, err)
	}
}

func TestQuotas(t *testing.T) {
	for name, quota := range map[string]Quota{"lease-count": {Count: 2}, "lease-memory": {Bytes: 2*resultSize + 1}} {
		f := newFixture(t, Config{Quota: quota})
		holder := f.connect("a")
		_, err := holder.export(t.Context(), leaseDuration, func(_ context.Context, admit arrow.AdmitFunc) (*arrow.Export, error) {
			panic(admit(resultSize))
		})
		expectCode(t, "a failed export, whose share must come back", err, sqlerr.InternalError)
		first := f.mustExport(holder, false)
		f.mustExport(f.connect("a"), true)
		_, err = f.export(holder, false)
		if expectCode(t, name, err, sqlerr.ConfigurationLimitExceeded); err != nil && !strings.Contains(err.Error(), name) {
			t.Errorf("%q does not name %s", err, name)
		}
		f.expectAllocated("after the refusal", 2)
		f.mustExport(f.connect("b"), false)
		_, _ = holder.closeLease(first.id)
		f.mustExport(holder, false)
	}
}
