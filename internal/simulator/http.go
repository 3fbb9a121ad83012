package simulator

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"smsd/internal/sms"
)

const (
	sendPath    = "/send"
	jsonType    = "application/json"
	maxBodySize = 1 << 20
	// A GET carries its whole text in the request line.
	maxHeaderSize = 16 << 10
)

var httpRefusals = map[Answer]struct {
	status int
	words  string
}{
	Refuse:       {fasthttp.StatusBadRequest, "invalid number"},
	Fail:         {fasthttp.StatusInternalServerError, "internal error"},
	Unavailable:  {fasthttp.StatusServiceUnavailable, "service unavailable"},
	Throttle:     {fasthttp.StatusTooManyRequests, "too many requests"},
	Unauthorized: {fasthttp.StatusUnauthorized, "wrong password"},
	Timeout:      {fasthttp.StatusGatewayTimeout, "gateway timeout"},
}

func (c *Carrier) httpServer() func(net.Conn) {
	server := &fasthttp.Server{
		Handler:               c.route,
		MaxRequestBodySize:    maxBodySize,
		ReadBufferSize:        maxHeaderSize,
		NoDefaultServerHeader: true,
		NoDefaultDate:         true,
	}
	return func(conn net.Conn) { _ = server.ServeConn(conn) }
}

func (c *Carrier) route(ctx *fasthttp.RequestCtx) {
	ctx.SetContentType(jsonType)
	switch string(ctx.Path()) {
	case sendPath:
		c.serveSend(ctx)
	case "/stats":
		writeJSON(ctx, c.Stats())
	case "/behaviour":
		c.serveBehaviour(ctx)
	case "/reply":
		c.serveReply(ctx)
	default:
		writeError(ctx, fasthttp.StatusNotFound, "no such path; there are /send, /stats, /behaviour and /reply")
	}
}

func (c *Carrier) serveSend(ctx *fasthttp.RequestCtx) {
	m, err := readMessage(ctx)
	if err != nil {
		writeError(ctx, fasthttp.StatusBadRequest, err.Error())
		return
	}
	mode := c.mode.Load()
	v := c.admit(&m, &mode.Behaviour)
	c.delay(mode)
	if c.callbacks.wanted() {
		c.byHTTP.followUp(&m, v, &mode.Behaviour, true)
	}

	switch v.answer {
	case Accept:
		var buffer [32]byte
		ctx.SetBody(append(v.id.appendTo(append(buffer[:0], `{"id":"`...)), `"}`...))
	case Hang:
		_, _ = io.Copy(io.Discard, ctx.Conn()) // until the sender gives up
		_ = ctx.Conn().Close()
	case Drop:
		_ = ctx.Conn().Close()
	default:
		if v.answer == Throttle && mode.RetryAfter > 0 {
			ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(mode.RetryAfter.Seconds()))))
		}
		refusal := httpRefusals[v.answer]
		writeError(ctx, refusal.status, refusal.words)
	}
}

func readMessage(ctx *fasthttp.RequestCtx) (Message, error) {
	m := Message{IdempotencyKey: string(ctx.Request.Header.Peek("Idempotency-Key"))}
	set := func(name, value string) {
		switch name {
		case "id":
			m.ID = value
		case "to":
			m.To = value
		case "from":
			m.From = value
		case "text":
			m.Text = value
		}
	}
	if body := ctx.PostBody(); bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		if !gjson.ValidBytes(body) {
			return m, errors.New("the body is not valid JSON")
		}
		gjson.ParseBytes(body).ForEach(func(name, value gjson.Result) bool {
			set(name.Str, value.String())
			return true
		})
	} else {
		eachField(ctx, set)
	}
	if m.To == "" || m.Text == "" {
		return m, errors.New("to and text are required")
	}
	m.Segments = sms.Measure(m.Text).Segments
	return m, nil
}

// eachField visits the fields of the query, then those of a form.
func eachField(ctx *fasthttp.RequestCtx, visit func(name, value string)) {
	for _, fields := range [...]*fasthttp.Args{ctx.QueryArgs(), ctx.PostArgs()} {
		for name, value := range fields.All() {
			visit(string(name), string(value))
		}
	}
}

func writeError(ctx *fasthttp.RequestCtx, status int, words string) {
	ctx.SetStatusCode(status)
	writeJSON(ctx, map[string]string{"error": words})
}

func writeJSON[T Stats | map[string]string](ctx *fasthttp.RequestCtx, value T) {
	_ = json.NewEncoder(ctx).Encode(value) // these types always encode, and the write is to memory
}
