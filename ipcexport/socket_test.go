package ipcexport

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// socketClient is a client of the fixture's socket.
type socketClient struct {
	*net.UnixConn
	t *testing.T
	// file is the descriptor that it was sent.
	file *os.File
}

func (f *fixture) path() string {
	path, err := f.SocketPath()
	if err != nil {
		f.t.Fatal(err)
	}
	return path
}

func (f *fixture) dial() *socketClient {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: f.path()})
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { conn.Close() })
	return &socketClient{UnixConn: conn, t: f.t}
}

// expect sends line and checks that the response starts with expected.
func (p *socketClient) expect(line, expected string) *socketClient {
	p.t.Helper()
	response, control := make([]byte, maxLineBytes), make([]byte, unix.CmsgSpace(4))
	_, _ = p.Write([]byte(line + "\n"))
	n, controlBytes, _, _, err := p.ReadMsgUnix(response, control)
	if err != nil || !strings.HasPrefix(string(response[:n]), expected) {
		p.t.Fatalf("%.30q is answered %.60q, %v; expected %q", line, response, err, expected)
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlBytes]); len(messages) == 1 {
		descriptors, _ := unix.ParseUnixRights(&messages[0])
		p.file = os.NewFile(uintptr(descriptors[0]), "result")
		p.t.Cleanup(func() { p.file.Close() })
	}
	return p
}

func TestClaimedLeaseIsHeldByItsSocket(t *testing.T) {
	f := newFixture(t, Config{})
	holder := f.connect("a")
	l := f.mustExport(holder, true)
	client := f.dial().expect(l.ticket, "ok\n")
	f.dial().expect(l.ticket, "error unknown ticket")
	holder.Close()
	f.expectAllocated("after the SQL connection's end", 1)
	client.expect("close", "closed\n")
	f.expectAllocated("after close", 0)

	if data, err := io.ReadAll(client.file); err != nil || len(data) != resultSize || strings.TrimRight(string(data), "\x00") != content {
		t.Errorf("the file holds %d bytes, %.20q, %v", len(data), data, err)
	}
	if _, err := client.file.WriteAt([]byte("x"), 0); err == nil || client.file.Truncate(0) == nil {
		t.Error("the file is not sealed")
	}
}

func TestClaimedLeaseIsReleased(t *testing.T) {
	f := newFixture(t, Config{})
	holder := f.connect("a")
	for name, end := range map[string]func(*socketClient, lease){
		"end of file": func(p *socketClient, _ lease) {
			_ = p.CloseWrite()
			_, _ = io.ReadAll(p)
		},
		"nonsense": func(p *socketClient, _ lease) { p.expect("renew", "error expected close") },
		"SQL, and then the socket too": func(p *socketClient, l lease) {
			_, _ = holder.closeLease(l.id)
			f.expectAllocated("after SQL's close", 0)
			p.expect("close", "closed\n")
		},
	} {
		l := f.mustExport(holder, true)
		end(f.dial().expect(l.ticket, "ok\n"), l)
		f.expectAllocated(name, 0)
	}
	f.dial().expect(f.mustExport(holder, true).ticket, "ok\n")
	f.Close()
	f.expectAllocated("the server's end", 0)
}

func TestBadTickets(t *testing.T) {
	f := newFixture(t, Config{})
	holder := f.connect("a")
	byHandle, closed := f.mustExport(holder, false), f.mustExport(holder, true)
	_, _ = holder.closeLease(closed.id)
	for _, ticket := range []string{"", byHandle.id, closed.ticket, strings.Repeat("x", 2*maxLineBytes)} {
		if f.dial().expect(ticket, "error ").file != nil {
			t.Errorf("%q gets a descriptor", ticket)
		}
	}
}

func TestSocketDirectoryIsPrivateAndRemovedOnClose(t *testing.T) {
	root := t.TempDir()
	short, long := filepath.Join(root, "ipc"), filepath.Join(root, strings.Repeat("long", 30))
	if err := os.Mkdir(short, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	var servers []*fixture
	for i, dir := range []string{short, short, long, ""} {
		f := newFixture(t, Config{SocketDir: dir})
		directory := filepath.Dir(f.path())
		if info, err := os.Stat(directory); err != nil || info.Mode().Perm() != 0o700 || i > 0 && directory == dir {
			t.Errorf("server %d listens in %s: %v, %v", i, directory, info, err)
		}
		servers = append(servers, f)
	}
	for _, f := range servers {
		f.dial().expect("nothing", "error unknown ticket")
		f.Close()
		if _, err := os.Stat(filepath.Dir(f.path())); err == nil {
			t.Errorf("the directory of %s outlives the server", f.path())
		}
	}
}
