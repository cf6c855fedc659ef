package probe

import (
	"net"
	"os"
)

// startPeer starts this program again as a Peer, across the given boundary.
func startPeer(b boundary, in, out *os.File) (*os.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return startAcross(b, []string{self, PeerArg}, []*os.File{in, out, os.Stderr})
}

// loopback returns both ends of a new TCP connection.
func loopback() (a, b net.Conn, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		defer listener.Close()
		a, err = net.Dial("tcp", listener.Addr().String())
	}
	if err != nil {
		_, err = unavailable("loopback cannot be used (%v); bring the interface up", err)
		return nil, nil, err
	}
	b, err = listener.Accept()
	if err != nil {
		a.Close()
	}
	return a, b, err
}
