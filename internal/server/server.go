// Package server is smsd's HTTP side: the API, providers' callbacks, metrics and health.
package server

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/logs"
	"smsd/internal/provider"
	"smsd/internal/server/dashboard"
)

const readyTimeout = 2 * time.Second

// Server answers requests under the settings that it was last given.
type Server struct {
	log      zerolog.Logger
	metrics  *Metrics
	trouble  *logs.Trouble
	settings atomic.Pointer[settings]
	stopping atomic.Bool
}

// settings is all that a reload replaces.
type settings struct {
	app       *app.App
	tokens    []token
	mailboxes map[string]*mailbox // by provider name
}

// New returns a server that needs a call to Use before it serves.
func New(metrics *Metrics, log zerolog.Logger) *Server {
	return &Server{log: log, metrics: metrics, trouble: logs.NewTrouble(log, "answer API requests")}
}

// Use applies settings and their open providers to the requests that arrive from now on.
func (s *Server) Use(a *app.App, providers map[string]provider.Provider) {
	s.settings.Store(&settings{app: a, tokens: tokensOf(a.Config.Server), mailboxes: mailboxesOf(a.Config, providers, s.log)})
	s.metrics.watch(a)
}

// Stopping makes /readyz turn a load balancer away. Requests are still answered.
func (s *Server) Stopping() { s.stopping.Store(true) }

func (s *Server) app() *app.App { return s.settings.Load().app }

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.queue)
	mux.Handle("/v1/", s.operatorOnly(s.api()))
	mux.Handle("/metrics", s.operatorOnly(s.metrics.handler()))
	mux.HandleFunc("/callbacks/{name}", s.callback)
	mux.HandleFunc("/callbacks/{name}/{token}", s.callback)
	mux.HandleFunc("/callbacks/", s.callback) // a mistyped path may hold a token, so it goes no further
	mux.HandleFunc("/healthz", healthy)
	mux.HandleFunc("/readyz", s.ready)
	mux.Handle("/", dashboard.New(s.app, s.log))
	return mux
}

func healthy(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) }

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if s.stopping.Load() {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if _, err := s.app().Store.Peek(ctx); err != nil {
		http.Error(w, "the database cannot be reached", http.StatusServiceUnavailable)
		return
	}
	healthy(w, r)
}
