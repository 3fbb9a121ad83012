package httpx

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

// maxIdle is below the keep-alive of common servers (gunicorn's is 2 s), so
// that none closes a connection just as a request sets out on it.
const maxIdle = 1500 * time.Millisecond

// conn is a connection to the endpoint, over TLS if the URL asks for it.
type conn struct {
	net.Conn
	socket    *net.TCPConn
	quiet     func() bool // nothing has arrived, not even the end of the stream
	idleSince time.Time
}

// close skips TLS's farewell, which can block on a dead peer.
func (c *conn) close() { _ = c.socket.Close() }

// closeOn closes the connection if ctx ends before stop is called. Stop reports
// whether it is still open.
func (c *conn) closeOn(ctx context.Context) (stop func() bool) {
	if ctx.Done() == nil {
		return func() bool { return true }
	}
	return context.AfterFunc(ctx, c.close)
}

// pool keeps idle connections, the most recently used last.
type pool struct {
	mu      sync.Mutex
	conns   []*conn
	sweeper *time.Timer // runs while there are connections
}

// take returns a connection that is still open, with its deadline set, or nil.
func (p *pool) take(now, deadline time.Time) *conn {
	for {
		c := p.pop()
		if c == nil {
			return nil
		}
		if now.Sub(c.idleSince) < maxIdle && c.quiet() && c.SetDeadline(deadline) == nil {
			return c
		}
		c.close()
	}
}

func (p *pool) pop() *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.conns) - 1
	if last < 0 {
		return nil
	}
	c := p.conns[last]
	p.conns = slices.Delete(p.conns, last, last+1)
	return c
}

func (p *pool) put(c *conn) {
	c.idleSince = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, c)
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(maxIdle, func() { p.closeOlderThan(maxIdle) })
	}
}

func (p *pool) closeOlderThan(age time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = slices.DeleteFunc(p.conns, func(c *conn) bool {
		old := time.Since(c.idleSince) >= age
		if old {
			c.close()
		}
		return old
	})
	switch {
	case p.sweeper == nil:
	case len(p.conns) > 0:
		p.sweeper.Reset(maxIdle)
	default:
		p.sweeper.Stop()
		p.sweeper = nil
	}
}
