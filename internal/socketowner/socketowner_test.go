package socketowner

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

var lookups = map[string]func(endpoints) (uint32, error){"sock_diag": querySockDiag, "procfs": searchProcfs}

func listen(t testing.TB, network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	if errors.Is(err, unix.EADDRNOTAVAIL) || errors.Is(err, unix.EAFNOSUPPORT) {
		t.Skipf("this host cannot listen on %s: %v", address, err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// connect returns both ends of a connection to listener. The client's socket has the family of
// targetHost, so an IPv4-mapped address gives an IPv6 socket. Under root, its owner is another user.
func connect(t testing.TB, listener net.Listener, targetHost string) (client, server *net.TCPConn, owner uint32) {
	target, port := netip.MustParseAddr(targetHost), listener.Addr().(*net.TCPAddr).Port
	family, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: target.As16(), Port: port})
	if target.Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Addr: target.As4(), Port: port}
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if errors.Is(err, unix.EAFNOSUPPORT) {
		t.Skip("this host has no IPv6")
	} else if err != nil {
		t.Fatal(err)
	}
	file := os.NewFile(uintptr(fd), "client")
	defer file.Close()
	if owner = uint32(os.Geteuid()); owner == 0 {
		owner = 4321
		err = file.Chown(int(owner), -1)
	}
	if err := errors.Join(err, unix.Connect(fd, address)); err != nil {
		t.Fatal(err)
	}
	clientConn, clientErr := net.FileConn(file)
	serverConn, serverErr := listener.Accept()
	if err := errors.Join(clientErr, serverErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = clientConn.Close(), serverConn.Close() })
	return clientConn.(*net.TCPConn), serverConn.(*net.TCPConn), owner
}

func TestTCPOwnerInEachAddressFamilyAndState(t *testing.T) {
	for _, test := range []struct{ listenAddress, targetHost string }{
		{"127.0.0.1:0", "127.0.0.1"}, {"127.8.9.10:0", "127.8.9.10"}, {"127.0.0.1:0", "::ffff:127.0.0.1"},
		{":0", "127.0.0.2"}, {":0", "::ffff:127.0.0.1"}, {"[::1]:0", "::1"},
	} {
		t.Run(test.targetHost+" to "+test.listenAddress, func(t *testing.T) {
			client, server, owner := connect(t, listen(t, "tcp", test.listenAddress), test.targetHost)
			check := func(state string, expectedUID uint32, expectedErr error) {
				for name, lookup := range lookups {
					if uid, err := lookup(getPeerEndpoints(server)); uid != expectedUID || !errors.Is(err, expectedErr) {
						t.Errorf("%s of a socket that is %s: got %d, %v, expected %d, %v", name, state, uid, err, expectedUID, expectedErr)
					}
				}
			}
			check("established", owner, nil)
			_ = client.CloseWrite()
			_, _ = io.Copy(io.Discard, server)
			check("half-closed", owner, nil)
			_ = client.Close()
			check("closed", 0, errNoSocket)
			_ = server.Close()
			check("in TIME_WAIT", 0, errNoSocket)
		})
	}
}

func TestListeningSocketHasNoOwner(t *testing.T) {
	address := netip.MustParseAddrPort(listen(t, "tcp", "127.0.0.1:0").Addr().String())
	for name, lookup := range lookups {
		if uid, err := lookup(endpoints{local: address, remote: address}); err == nil {
			t.Errorf("%s returned UID %d", name, uid)
		}
	}
}

func TestResetConnectionDoesNotInheritOwnerOfReusedPort(t *testing.T) {
	listener := listen(t, "tcp", "127.0.0.1:0")
	client, server, _ := connect(t, listener, "127.0.0.1")
	_ = client.SetLinger(0)
	_ = client.Close()
	if _, err := server.Read(make([]byte, 1)); !errors.Is(err, syscall.ECONNRESET) {
		t.Fatalf("got %v, expected a reset", err)
	}
	successor, err := (&net.Dialer{LocalAddr: server.RemoteAddr()}).Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer successor.Close()
	if uid, err := GetPeerUID(server); err == nil {
		t.Errorf("got UID %d", uid)
	}
}

func TestUnixSocketOwner(t *testing.T) {
	conn, err := net.Dial("unix", listen(t, "unix", filepath.Join(t.TempDir(), "s")).Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if uid, err := GetPeerUID(conn); err != nil || int(uid) != os.Geteuid() {
		t.Errorf("got %d, %v", uid, err)
	}
}

func TestTableInGVisorFormat(t *testing.T) {
	row := func(uid string) string {
		return "  12: 0100007F:C001 0100007F:1539 01 00000000:00000000 00:00000000 00000000  " + uid + "        0       17 1 0000000000000000 0 0 0 0 -1\n"
	}
	socket := endpoints{netip.MustParseAddrPort("127.0.0.1:49153"), netip.MustParseAddrPort("127.0.0.1:5433")}
	if uid, err := searchTable(row("1000"), socket); uid != 1000 || err != nil {
		t.Errorf("got %d, %v", uid, err)
	}
	if uid, err := searchTable(row("1000")+row("0"), socket); err == nil {
		t.Errorf("rows with two owners give UID %d", uid)
	}
}

func BenchmarkLookup(b *testing.B) {
	_, server, _ := connect(b, listen(b, "tcp", "127.0.0.1:0"), "127.0.0.1")
	for name, lookup := range lookups {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := lookup(getPeerEndpoints(server)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
