package testenv

import (
	"bytes"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// Proxy forwards TCP connections from a loopback port, and cuts them on demand.
type Proxy struct {
	target   string
	listener net.Listener
	running  sync.WaitGroup
	trap     atomic.Pointer[commitTrap]

	mu      sync.Mutex
	cut     bool
	clients map[net.Conn]struct{}
}

// commitTrap cuts the connection that carries the next COMMIT.
type commitTrap struct {
	forward bool
	sprung  chan struct{}
}

// NewProxy starts forwarding to target, a host and port.
func NewProxy(target string) *Proxy {
	p := &Proxy{target: target, listener: listen(), clients: map[net.Conn]struct{}{}}
	p.running.Go(func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(client) })
		}
	})
	return p
}

// Addr is the host and port to connect to in place of the target.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Cut drops every connection, and each new one until Restore.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for client := range p.clients {
		client.Close()
	}
}

// Restore lets new connections through again.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
}

// Close drops every connection and stops listening.
func (p *Proxy) Close() {
	p.listener.Close()
	p.Cut()
	p.running.Wait()
}

// CutBeforeCommit drops the connection that carries the next MySQL COMMIT,
// which never arrives. The channel is closed once that has happened.
func (p *Proxy) CutBeforeCommit() <-chan struct{} { return p.setTrap(false) }

// CutAfterCommit drops the connection that carries the next MySQL COMMIT once
// the server has committed, so the client sees an error for a change that was
// made. The channel is closed once that has happened.
func (p *Proxy) CutAfterCommit() <-chan struct{} { return p.setTrap(true) }

func (p *Proxy) setTrap(forward bool) <-chan struct{} {
	trap := &commitTrap{forward: forward, sprung: make(chan struct{})}
	p.trap.Store(trap)
	return trap.sprung
}

func (p *Proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.cut {
		p.clients[client] = struct{}{}
	}
	return !p.cut
}

func (p *Proxy) drop(client net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.clients, client)
	client.Close()
}

func (p *Proxy) serve(client net.Conn) {
	defer p.drop(client)
	if !p.admit(client) {
		return
	}
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()

	var muted atomic.Bool
	answered := make(chan struct{})
	p.running.Go(func() {
		defer close(answered)
		defer client.Close()
		relay(client, server, func([]byte) bool { return muted.Load() })
	})

	// The client awaits each answer, so a read ends where a statement does.
	var trap *commitTrap
	commit := relay(server, client, func(chunk []byte) bool {
		if bytes.HasSuffix(chunk, []byte("COMMIT")) {
			trap = p.trap.Swap(nil)
		}
		return trap != nil
	})
	if trap == nil {
		return
	}
	defer close(trap.sprung)
	if trap.forward {
		muted.Store(true)
		if _, err := server.Write(commit); err == nil {
			<-answered
		}
	}
}

// relay copies until either side fails or stop picks a chunk, which it returns unsent.
func relay(to io.Writer, from io.Reader, stop func(chunk []byte) bool) []byte {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return nil
		}
		if stop(buffer[:n]) {
			return buffer[:n]
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return nil
		}
	}
}
