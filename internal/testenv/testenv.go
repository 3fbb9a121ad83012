// Package testenv provides the real parts that tests, the fault run and the
// benchmarks work against: outside programs, databases and a network to cut.
package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// sbin is where servers are installed, off an ordinary user's PATH.
var sbin = []string{"/usr/local/sbin", "/usr/sbin", "/sbin"}

// Program returns the path of the first of names that is installed. If none is,
// the test is skipped, or fails under CI=true.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	path, err := LookPath(names...)
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%v, and nothing may be skipped under CI=true", err)
		}
		t.Skipf("skipped: %v", err)
	}
	return path
}

// LookPath finds the first of names on PATH or in an sbin folder.
func LookPath(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
		for _, dir := range sbin {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%s is not installed", strings.Join(names, " or "))
}

// FreePort returns a loopback port that nothing listened on a moment ago. It
// is below those that systems give to outgoing connections, so it stays free.
// It panics on a machine that has none.
func FreePort() int {
	const first, count = 10000, 22000
	for range count {
		port := first + (portOffset+int(portsTried.Add(1)))%count
		if listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port))); err == nil {
			listener.Close()
			return port
		}
	}
	panic("testenv: no free port on loopback")
}

var (
	portOffset = rand.IntN(1 << 20) // keeps test processes apart
	portsTried atomic.Int32
)

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Errorf("testenv: listen on loopback: %w", err))
	}
	return listener
}
