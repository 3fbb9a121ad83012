//go:build unix

package httpx

import (
	"errors"
	"net"
	"syscall"
)

// quietCheck returns a test, costing one system call, that the server has
// neither closed the socket nor written to it.
func quietCheck(socket *net.TCPConn) func() bool {
	raw, err := socket.SyscallConn()
	if err != nil {
		return func() bool { return false }
	}
	var buf [1]byte
	var readErr error
	read := func(fd uintptr) { _, readErr = syscall.Read(int(fd), buf[:]) }
	return func() bool { return raw.Control(read) == nil && errors.Is(readErr, syscall.EAGAIN) }
}
