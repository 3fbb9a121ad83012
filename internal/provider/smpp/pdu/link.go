package pdu

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"time"
)

const maxSequence = 0x7FFFFFFF

// ErrNotSent means that no byte of a request was written.
var ErrNotSent = errors.New("the request was not sent")

// Link is one end of a connection. It matches responses to requests, and
// gathers what many goroutines send into few writes.
type Link struct {
	conn         net.Conn
	writeTimeout time.Duration
	wake         chan struct{} // the writer has something to look at
	done         chan struct{}
	idleCalls    sync.Pool

	mu       sync.Mutex
	out      []byte
	batch    uint64 // how many times the writer has taken out
	sequence uint32
	calls    map[uint32]*call
	draining bool
	err      error // why the link ended
}

// call is a request that waits for its response.
type call struct {
	batch    uint64 // the write that carries it
	response chan PDU
	timer    *time.Timer
}

func newCall() any { return &call{response: make(chan PDU, 1), timer: time.NewTimer(time.Hour)} }

// NewLink takes over conn. Nothing moves until Run.
func NewLink(conn net.Conn, writeTimeout time.Duration) *Link {
	return &Link{
		conn:         conn,
		writeTimeout: writeTimeout,
		wake:         make(chan struct{}, 1),
		done:         make(chan struct{}),
		idleCalls:    sync.Pool{New: newCall},
		calls:        map[uint32]*call{},
	}
}

// Run serves the link until it ends. It answers enquire_link and unbind itself,
// and passes on other requests and the responses that nobody waits for. handle
// holds up reading, and must not keep the Body.
func (l *Link) Run(handle func(PDU)) {
	var writer sync.WaitGroup
	writer.Go(l.write)
	defer writer.Wait()

	for reader := NewReader(l.conn); ; {
		p, err := reader.Read()
		switch {
		case err != nil:
			l.Fail(err)
			return
		case p.Command == EnquireLink:
			l.Respond(p, OK, nil)
		case p.Command == Unbind:
			l.Respond(p, OK, nil)
			l.Drain()
		case !p.Command.IsResponse() || !l.complete(p):
			handle(p)
		}
	}
}

// Call sends a request and waits for its response. An error is ErrNotSent if
// the peer cannot have seen the request. After any other error it may have, and
// the PDU holds the sequence number that a late response would bear.
func (l *Link) Call(ctx context.Context, command Command, body []byte, timeout time.Duration) (PDU, error) {
	c := l.idleCalls.Get().(*call)
	defer l.idleCalls.Put(c)
	sequence, ok := l.request(command, body, c)
	if !ok {
		return PDU{}, ErrNotSent
	}
	c.timer.Reset(timeout)
	defer c.timer.Stop()

	var cause error
	select {
	case response := <-c.response:
		if response.Command.IsResponse() {
			return response, nil
		}
		return l.unanswered(sequence, c, l.Err())
	case <-c.timer.C:
		cause = os.ErrDeadlineExceeded
	case <-ctx.Done():
		cause = ctx.Err()
	}
	if l.forget(sequence) == nil {
		// The response, or the link's end, came at the same moment.
		if response := <-c.response; response.Command.IsResponse() {
			return response, nil
		}
	}
	return l.unanswered(sequence, c, cause)
}

func (l *Link) request(command Command, body []byte, c *call) (sequence uint32, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil || l.draining {
		return 0, false
	}
	l.sequence = l.sequence%maxSequence + 1
	c.batch = l.batch
	l.calls[l.sequence] = c
	l.enqueue(PDU{Command: command, Sequence: l.sequence, Body: body})
	return l.sequence, true
}

func (l *Link) unanswered(sequence uint32, c *call, cause error) (PDU, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.batch < l.batch {
		return PDU{Sequence: sequence}, cause
	}
	// Only ending the link keeps a queued request from leaving after all.
	l.end(cause)
	return PDU{}, fmt.Errorf("%w: %w", ErrNotSent, cause)
}

// forget removes a call. Whoever gets it is the only one to settle it.
func (l *Link) forget(sequence uint32) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.calls[sequence]
	delete(l.calls, sequence)
	if l.draining {
		l.wakeWriter()
	}
	return c
}

func (l *Link) complete(response PDU) bool {
	c := l.forget(response.Sequence)
	if c != nil {
		response.Body = append([]byte(nil), response.Body...)
		c.response <- response
	}
	return c != nil
}

// Respond queues the answer to a request. It never blocks.
func (l *Link) Respond(request PDU, status Status, body []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.enqueue(PDU{Command: request.Command.Response(), Status: status, Sequence: request.Sequence, Body: body})
	}
}

// Reject answers a request whose command is not supported.
func (l *Link) Reject(request PDU) {
	l.Respond(PDU{Command: GenericNack, Sequence: request.Sequence}, BadCommand, nil)
}

func (l *Link) enqueue(p PDU) {
	if len(l.out) == 0 {
		l.wakeWriter()
	}
	l.out = p.Append(l.out)
}

func (l *Link) wakeWriter() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Link) write() {
	var batch []byte
	for {
		select {
		case <-l.wake:
		case <-l.done:
			return
		}
		runtime.Gosched() // lets senders that are ready join this write
		if batch = l.swap(batch[:0]); len(batch) == 0 {
			continue
		}
		_ = l.conn.SetWriteDeadline(time.Now().Add(l.writeTimeout))
		if _, err := l.conn.Write(batch); err != nil {
			// Responses that arrived before the fault still settle their calls.
			l.refuseCalls()
			_ = l.conn.SetReadDeadline(time.Now().Add(min(l.writeTimeout, time.Second)))
			return
		}
	}
}

// swap takes what is queued, and ends a link that has finished draining.
func (l *Link) swap(empty []byte) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.draining && len(l.out) == 0 && len(l.calls) == 0 {
		l.end(net.ErrClosed)
	}
	if l.err != nil || len(l.out) == 0 {
		return empty
	}
	if l.draining {
		l.wakeWriter() // to look again after this write
	}
	batch := l.out
	l.out = empty
	l.batch++
	return batch
}

func (l *Link) refuseCalls() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draining = true
}

// Drain takes no more calls, and ends the link once those under way are over.
func (l *Link) Drain() {
	l.refuseCalls()
	l.wakeWriter()
}

// Fail ends the link at once.
func (l *Link) Fail(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end(cause)
}

func (l *Link) end(cause error) {
	if l.err != nil {
		return
	}
	l.err = cause
	go l.conn.Close() // closing TLS writes, and may block
	for sequence, c := range l.calls {
		delete(l.calls, sequence)
		c.response <- PDU{}
	}
	close(l.done)
}

// Open reports whether the link takes calls.
func (l *Link) Open() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err == nil && !l.draining
}

// Done is closed when the link has ended.
func (l *Link) Done() <-chan struct{} { return l.done }

// Err says why the link ended, or is nil while it lasts.
func (l *Link) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}
