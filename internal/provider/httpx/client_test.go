package httpx

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

func newClient(t *testing.T, url string) *Client {
	t.Helper()
	c, err := New(url, provider.Env{Timeout: 10 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// post sends a request, and has the reply's body as the outcome's detail.
func post(ctx context.Context, c *Client) sms.Outcome {
	return c.Send(ctx, func(r *Request) { r.AddForm("text", []byte("hi")) }, func(reply Reply) sms.Outcome {
		if !reply.OK() {
			return ByStatus(reply.Status).Outcome(StatusLabel(reply.Status), "")
		}
		return sms.Outcome{Class: sms.Accepted, Detail: string(reply.Body)}
	})
}

func expect(t *testing.T, got sms.Outcome, class sms.Class, reasonOrBody string) {
	t.Helper()
	if got.Class != class || (got.Reason != reasonOrBody && got.Detail != reasonOrBody) {
		t.Errorf("got %+v, want %s %q", got, class, reasonOrBody)
	}
}

// listen serves each connection to a loopback port, and counts them.
func listen(t *testing.T, serve func(net.Conn)) (address string, conns *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	conns = new(atomic.Int32)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			conns.Add(1)
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String(), conns
}

// answering writes the same bytes after each request, then calls after.
func answering(reply string, after func(net.Conn)) func(net.Conn) {
	return func(conn net.Conn) {
		for reader := bufio.NewReader(conn); ; {
			request, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, request.Body)
			fmt.Fprint(conn, reply)
			after(conn)
		}
	}
}

const okReply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

func keepOpen(net.Conn) {}

func TestFramingAndReuse(t *testing.T) {
	for _, c := range []struct {
		reply, body string
		after       func(net.Conn)
		conns       int32
	}{
		{okReply, "ok", keepOpen, 1},
		{"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n" + okReply, "ok", keepOpen, 1},
		{"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n", "ok", keepOpen, 1},
		{"HTTP/1.1 204 No Content\r\n\r\n", "", keepOpen, 1},
		{"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok", "ok", keepOpen, 3},
		{"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok", "ok", keepOpen, 3},
		{"HTTP/1.1 200 OK\r\n\r\nok", "ok", func(c net.Conn) { c.Close() }, 3},
		// What follows a reply must never be taken for the answer to the next request.
		{okReply + "HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n", "ok", keepOpen, 3},
	} {
		address, conns := listen(t, answering(c.reply, c.after))
		client := newClient(t, "http://"+address)
		for range 3 {
			got := post(t.Context(), client)
			if got.Class != sms.Accepted || got.Detail != c.body {
				t.Errorf("%q gave %+v", c.reply, got)
			}
		}
		if conns.Load() != c.conns {
			t.Errorf("%q took %d connections, want %d", c.reply, conns.Load(), c.conns)
		}
	}
}

func TestUnaskedTimeoutNoticeIsNoAnswer(t *testing.T) {
	served := make(chan net.Conn, 2)
	address, _ := listen(t, answering(okReply, func(c net.Conn) { served <- c }))
	client := newClient(t, "http://"+address)
	expect(t, post(t.Context(), client), sms.Accepted, "ok")
	fmt.Fprint(<-served, "HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
	expect(t, post(t.Context(), client), sms.Accepted, "ok")
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	closed := make(chan struct{})
	address, _ := listen(t, func(c net.Conn) {
		answering(okReply, keepOpen)(c)
		close(closed)
	})
	expect(t, post(t.Context(), newClient(t, "http://"+address)), sms.Accepted, "ok")
	select {
	case <-closed:
	case <-time.After(10 * maxIdle):
		t.Error("the connection is still open")
	}
}

func TestAWriteThatFailsAtOnceNeverLeft(t *testing.T) {
	address, _ := listen(t, answering(okReply, keepOpen))
	client := newClient(t, "http://"+address)
	expect(t, post(t.Context(), client), sms.Accepted, "ok")
	conn := client.idle.pop()
	conn.quiet = func() bool { return conn.socket.CloseWrite() == nil } // it breaks just after the check
	client.idle.put(conn)
	expect(t, post(t.Context(), client), sms.Transient, "connection lost before sending")
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address, conns := listen(t, answering("", func(net.Conn) { cancel() }))
	client := newClient(t, "http://"+address)
	expect(t, post(ctx, client), sms.InDoubt, "connection lost before the reply")
	expect(t, post(ctx, client), sms.Transient, "cancelled")
	if conns.Load() != 1 {
		t.Errorf("%d connections", conns.Load())
	}
}

func TestRetryAfter(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, inAnHour: time.Hour, "1e99": maxRetryAfter, "-5": 0, "soon": 0, "NaN": 0,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		}))
		if got := post(t.Context(), newClient(t, server.URL)).RetryAfter; got.Round(time.Minute) != want {
			t.Errorf("%q gave %v", header, got)
		}
		server.Close()
	}
}

func TestDetailIsOnePrintableLine(t *testing.T) {
	got := newSecrets([]string{"Token abcd", "abcdefgh", "1"}).scrub("bad\r\n\x1b[2J\xff abcdefgh abcd 1")
	if want := "bad [2J [secret] [secret] 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
