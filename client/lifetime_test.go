package client_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/client"
)

func TestAThousandResultsKeepingEveryTenth(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		kept := map[int]*held{}
		for i := range 1000 {
			if h := f.kept(i); i%10 == 0 {
				kept[i] = h
			} else {
				check(f.T, h.release())
			}
		}
		f.wantLeases(100)
		for i, h := range kept {
			check(f.T, h.countsFrom(i), h.release())
		}
		f.wantLeases(0)
	})
}

func TestRowsOutliveTheirResultTableAndClient(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		opened := f.opened(countFrom, 7)
		h := must(opened.hold())(f.T)
		check(f.T, opened.close(), opened.close())
		if _, err := opened.hold(); !errors.Is(err, client.ErrClosed) {
			f.Errorf("access to a closed result gives %v", err)
		}
		f.exec("DROP TABLE numbers")
		f.client.Close()
		runtime.GC()
		f.reconnect("")
		f.wantLeases(1)
		check(f.T, h.countsFrom(7), h.release())
		f.wantLeases(0)
	})
}

func TestASliceOfAColumnKeepsTheMapping(t *testing.T) {
	f := start(t, host())
	h := f.kept(0)
	slice := array.NewSlice(must(h.read())(t).Column(0), 500, 502).(*array.Int64)
	check(t, h.release())
	f.wantLeases(1)
	if got := slice.String(); got != "[500 501]" {
		t.Errorf("the slice holds %s", got)
	}
	address := uintptr(unsafe.Pointer(&slice.Int64Values()[0]))
	before := mappingAt(t, address)
	if !strings.Contains(before, "memfd:") {
		t.Errorf("the values are in %q, not in the server's file", before)
	}
	slice.Release()
	f.wantLeases(0)
	if mappingAt(t, address) == before {
		t.Errorf("still mapped: %s", before)
	}
}

func mappingAt(t *testing.T, address uintptr) string {
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps"))(t))) {
		var from, to uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &from, &to); err == nil && from <= address && address < to {
			return line
		}
	}
	return ""
}

// The quota has room for one result, so each export shows that the one before is freed. Together
// they are more than three times what the server may take of the GPU.
func TestMemoryIsBackWhenCloseReturns(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		const eightMegabytes = "SELECT a.n FROM numbers a, numbers b"
		first := f.opened(eightMegabytes)
		_, err := f.open(f.Context(), f.client, eightMegabytes)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "53400" ||
			!strings.Contains(refusal.Message+refusal.Detail+refusal.Hint, "lease-memory") {
			f.Errorf("beyond the quota: %v", err)
		}
		check(f.T, first.close())
		for range 100 {
			check(f.T, f.opened(eightMegabytes).close())
		}
		f.wantLeases(0)
	}, "--lease-memory", "12MB", "--gpu-memory", "256MB")
}

func TestOneResultInManyGoroutines(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		for round := range 20 {
			opened := f.opened(countFrom, round)
			var group errgroup.Group
			for range 4 {
				group.Go(func() error {
					h, err := opened.hold()
					switch {
					case errors.Is(err, client.ErrClosed):
						return nil
					case err != nil:
						return err
					}
					return errors.Join(opened.close(), h.countsFrom(round), h.release())
				})
			}
			check(f.T, group.Wait())
			f.wantLeases(0)
		}
	})
}

func TestSixtyFourGoroutines(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		f.reconnect("&pool_max_conns=64")
		var group errgroup.Group
		for worker := range 64 {
			group.Go(func() error {
				for i := range 4 {
					first := 4*worker + i
					h, err := f.keep(f.Context(), f.client, first)
					if err != nil {
						return err
					}
					var count int
					err = f.client.QueryRow(f.Context(), "SELECT count(*) FROM numbers WHERE n < $1", first).Scan(&count)
					if err = errors.Join(err, h.countsFrom(first), h.release()); err != nil {
						return err
					}
					if count != first {
						return fmt.Errorf("%d numbers are below %d", count, first)
					}
				}
				return nil
			})
		}
		check(f.T, group.Wait())
		f.wantLeases(0)
	})
}

func TestALeaseInUseOutlastsItsTerm(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		f.reconnect("&gsql.lease_ttl=1s")
		h := f.kept(3)
		f.await("two terms have passed", func() bool {
			return value[bool](f, "SELECT count(*) = 0 FROM gsql_leases WHERE created_at + interval '2 seconds' > now()")
		})
		f.wantLeases(1)
		if value[bool](f, "SELECT expired FROM gsql_leases") {
			f.Error("the lease has expired")
		}
		check(f.T, h.countsFrom(3), h.release())
		f.wantLeases(0)
	})
}

func TestReleasingALeaseThatAnAdministratorEnded(t *testing.T) {
	onEachRoute(t, func(f *fixture) {
		h := f.kept(4)
		if !value[bool](f, "SELECT gsql_lease_close(lease_id) FROM gsql_leases") {
			f.Error("the lease was not open")
		}
		f.wantLeases(0)
		if f.delivery == client.ByDescriptor { // CUDA promises nothing of a handle whose memory was freed.
			check(f.T, h.countsFrom(4))
		}
		check(f.T, h.release())
		next := f.kept(5)
		check(f.T, next.countsFrom(5), next.release())
	})
}
