package httpx

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/internal/sms"
)

const (
	maxHeaderBytes = 16 << 10
	maxBodyBytes   = 256 << 10
	// maxRetryAfter keeps one wild header from stopping a provider for good.
	maxRetryAfter = 24 * time.Hour
)

// exchange holds the buffers of one request and its reply.
type exchange struct {
	request  Request
	wire     []byte
	arrival  *bufio.Reader // small, since most of an exchange is spent waiting
	reader   *bufio.Reader // only while the reply is read
	response fasthttp.Response
	reusable bool // the connection is clean, and the server will keep it
}

var (
	exchanges = sync.Pool{New: func() any { return &exchange{arrival: bufio.NewReaderSize(nil, 2<<10)} }}
	readers   = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxHeaderBytes) }}
)

func newExchange() *exchange { return exchanges.Get().(*exchange) }

func (x *exchange) release() {
	x.request.reset()
	x.response.Reset()
	x.arrival.Reset(nil)
	x.reusable = false
	exchanges.Put(x)
}

func (x *exchange) encode(route *route) {
	header := &x.request.Header
	x.wire = append(append(x.wire[:0], route.targetPrefix...), x.request.Target...)
	header.SetRequestURIBytes(x.wire)
	if route.targetPrefix != "" && route.proxyLogin != "" {
		header.Set("Proxy-Authorization", route.proxyLogin)
	}
	if !header.IsGet() {
		header.SetContentLength(len(x.request.Body))
	}
	x.wire = append(header.AppendBytes(x.wire[:0]), x.request.Body...)
}

// run writes the request and reads the reply. A reply whose body is too long
// or cut short still has a status, so it counts as an answer, with no body.
func (x *exchange) run(conn *conn) (outcome sms.Outcome, answered bool) {
	// Over TLS, written counts whole records, and the server can read no others.
	if written, err := conn.Write(x.wire); err != nil {
		if written == 0 {
			return neverLeft("connection lost before sending", err), false
		}
		return noReply(err), false
	}
	x.arrival.Reset(conn.Conn)
	if _, err := x.arrival.Peek(1); err != nil {
		return noReply(err), false
	}
	x.reader = readers.Get().(*bufio.Reader)
	defer readers.Put(x.reader)
	x.reader.Reset(x.arrival)
	if err := x.readHeader(); err != nil {
		return noReply(err), false
	}
	if err := x.readBody(); err != nil {
		x.response.ResetBody()
		return sms.Outcome{}, true
	}
	x.reusable = !x.response.ConnectionClose() && x.arrival.Buffered()+x.reader.Buffered() == 0
	return sms.Outcome{}, true
}

func (x *exchange) readHeader() error {
	for {
		if err := x.response.Header.Read(x.reader); err != nil {
			return err
		}
		if interim := x.response.StatusCode() < http.StatusOK; !interim {
			return nil
		}
	}
}

func (x *exchange) readBody() error {
	if status := x.response.StatusCode(); status == http.StatusNoContent || status == http.StatusNotModified {
		return nil
	}
	chunked := x.response.Header.ContentLength() == -1
	if err := x.response.ReadBody(x.reader, maxBodyBytes); err != nil || !chunked {
		return err
	}
	return x.response.Header.ReadTrailer(x.reader)
}

func (x *exchange) reply() Reply {
	return Reply{Status: x.response.StatusCode(), Body: x.response.Body(), header: &x.response.Header}
}

func (x *exchange) retryAfter() time.Duration {
	value := x.reply().Header("Retry-After")
	var seconds float64
	if when, err := http.ParseTime(value); err == nil {
		seconds = time.Until(when).Seconds()
	} else {
		seconds, _ = strconv.ParseFloat(value, 64) // anything else asks for no wait
	}
	if seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}

// noReply leaves the error's text out, since the parser quotes what it read.
func noReply(err error) sms.Outcome {
	var broken *net.OpError
	reason := "garbled reply"
	switch {
	case errors.Is(err, fasthttp.ErrTimeout), errors.Is(err, os.ErrDeadlineExceeded):
		reason = "no reply in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, &broken):
		reason = "connection lost before the reply"
	}
	return sms.Outcome{Class: sms.InDoubt, Reason: reason}
}
