//go:build !unix

package httpx

import (
	"errors"
	"net"
	"os"
	"time"
)

// quietCheck returns a test that the server has neither closed the socket nor
// written to it. With no non-blocking read to hand, it waits a millisecond.
func quietCheck(socket *net.TCPConn) func() bool {
	return func() bool {
		if socket.SetReadDeadline(time.Now().Add(time.Millisecond)) != nil {
			return false
		}
		_, err := socket.Read(make([]byte, 1))
		return errors.Is(err, os.ErrDeadlineExceeded)
	}
}
