package socketowner

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strings"
)

// searchProcfs returns the owner of a TCP socket by the tables in /proc/net.
func searchProcfs(socket endpoints) (uid uint32, err error) {
	ipv4Table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return 0, err
	}
	ipv6Table, err := os.ReadFile("/proc/net/tcp6")
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // A kernel without IPv6 has no tcp6.
		return 0, err
	}
	return searchTable(string(ipv4Table)+string(ipv6Table), socket)
}

// searchTable fails if the matching rows have different owners: gVisor lists all network namespaces together.
func searchTable(table string, socket endpoints) (uid uint32, err error) {
	localPort, found := fmt.Sprintf(":%04X ", socket.local.Port()), false
	for line := range strings.Lines(table) {
		if !strings.Contains(line, localPort) {
			continue
		}
		var (
			local, remote, ignored string
			state                  uint8
			owner                  uint32
			inode                  uint64
		)
		_, err := fmt.Sscanf(line, "%s %s %s %X %s %s %s %d %s %d", &ignored, &local, &remote, &state, &ignored, &ignored, &ignored, &owner, &ignored, &inode)
		if err != nil || (endpoints{parseAddress(local), parseAddress(remote)}) != socket || !hasOwner(state, inode) {
			continue
		}
		if found && owner != uid {
			return 0, fmt.Errorf("UIDs %d and %d both have a socket at %s", uid, owner, socket.local)
		}
		uid, found = owner, true
	}
	if !found {
		return 0, errNoSocket
	}
	return uid, nil
}

// parseAddress reads ADDRESS:PORT in hexadecimal, where ADDRESS is 32-bit words in host byte order.
// It returns the zero value for other text.
func parseAddress(text string) netip.AddrPort {
	var (
		octets []byte
		port   uint16
	)
	if _, err := fmt.Sscanf(text, "%X:%X", &octets, &port); err != nil {
		return netip.AddrPort{}
	}
	for word := octets; len(word) >= 4; word = word[4:] {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(octets)
	return netip.AddrPortFrom(address.Unmap(), port)
}
