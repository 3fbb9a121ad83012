package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"smsd/internal/logs"
)

// The limits on a client. docs/api.md states them.
const (
	maxHeaders      = 64 << 10
	maxBody         = 4 << 20
	maxCallbackBody = 1 << 20
	maxBatch        = 1000

	headerTimeout = 10 * time.Second
	readTimeout   = 30 * time.Second
	writeTimeout  = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
	shutdownGrace = 5 * time.Second
)

// Serve answers on listener until ctx ends, and then finishes the requests in hand.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	var silent silentClients
	web := &http.Server{
		Handler: s.routes(), MaxHeaderBytes: maxHeaders, ConnState: silent.track,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		ErrorLog: log.New(troubleWriter{logs.NewTrouble(s.log, "serve a connection")}, "", 0),
	}
	defer web.Close()
	web.RegisterOnShutdown(silent.hangUp)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("cannot serve on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		s.log.Warn().Msg("closing connections whose requests have not finished")
	}
	<-failed
	return nil
}

// silentClients have connected and asked nothing. Browsers and connection pools
// keep such spares, and Shutdown would wait five seconds for them.
type silentClients struct{ conns sync.Map }

func (c *silentClients) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		c.conns.Store(conn, nil)
	} else if _, silent := c.conns.Load(conn); silent {
		c.conns.Delete(conn)
	}
}

func (c *silentClients) hangUp() {
	for conn := range c.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

// troubleWriter keeps net/http's own complaints in the log's format.
type troubleWriter struct{ *logs.Trouble }

func (w troubleWriter) Write(line []byte) (int, error) {
	w.Report(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}

// readBody's error is a problem to send back.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err == nil {
		return body, nil
	}
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge(limit)
	}
	if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
		return nil, huma.NewError(http.StatusRequestTimeout, fmt.Sprintf("the request did not arrive within %v", readTimeout))
	}
	return nil, huma.Error400BadRequest("the body was cut short")
}

func tooLarge(limit int64) error {
	return huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MiB", limit>>20))
}
