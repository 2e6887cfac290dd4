package socketowner

import (
	"encoding/binary"
	"math"

	"golang.org/x/sys/unix"
)

// diagSocketID is struct inet_diag_sockid. Ports and addresses are in network byte order.
type diagSocketID struct {
	LocalPort, RemotePort       [2]byte
	LocalAddress, RemoteAddress [16]byte
	Interface                   uint32
	Cookie                      uint64
}

// diagRequest is a netlink header and struct inet_diag_req_v2.
type diagRequest struct {
	Header                 unix.NlMsghdr
	Family, Protocol, _, _ uint8
	States                 uint32
	ID                     diagSocketID
}

// diagResponse is a netlink header and struct inet_diag_msg.
type diagResponse struct {
	Header              unix.NlMsghdr
	_, State, _, _      uint8
	_                   diagSocketID
	_, _, _, UID, Inode uint32
}

// querySockDiag returns the owner of a TCP socket by sock_diag(7). An IPv4 request also finds an IPv6
// socket with IPv4-mapped addresses.
func querySockDiag(socket endpoints) (uid uint32, err error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: math.MaxUint32}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if socket.local.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	request.ID.Cookie = math.MaxUint64 // INET_DIAG_NOCOOKIE
	binary.BigEndian.PutUint16(request.ID.LocalPort[:], socket.local.Port())
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], socket.remote.Port())
	copy(request.ID.LocalAddress[:], socket.local.Addr().AsSlice())
	copy(request.ID.RemoteAddress[:], socket.remote.Addr().AsSlice())
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return 0, err
	}
	if message, err = exchangeNetlink(message); err != nil {
		return 0, err
	}
	var response diagResponse
	_, err = binary.Decode(message, binary.NativeEndian, &response)
	if err != nil || response.Header.Type != unix.SOCK_DIAG_BY_FAMILY || !hasOwner(response.State, uint64(response.Inode)) {
		return 0, errNoSocket
	}
	return response.UID, nil
}

// exchangeNetlink sends a sock_diag request and returns the response, which the kernel queues during the send.
func exchangeNetlink(request []byte) ([]byte, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	if err := unix.Sendto(fd, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return nil, err
	}
	response := make([]byte, 1024)
	length, err := unix.Read(fd, response)
	if err != nil {
		return nil, err
	}
	return response[:length], nil
}
