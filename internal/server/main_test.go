package server_test

import (
	"context"
	"net"
	"testing"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/daemon/daemontest"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/server"
	"smsd/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	alice = "+12025550101"
	hello = `{"phone": "` + alice + `", "content": "Hello"}`
	later = `{"phone": "` + alice + `", "content": "Hello", "send_at": "2037-01-01T00:00:00Z"}`
)

var (
	equal    = daemontest.Equal[string]
	contains = daemontest.Contains
)

func start(t *testing.T, settings string) *daemontest.Daemon {
	t.Helper()
	return daemontest.Start(t, testenv.SQLiteURL(t), settings)
}

func onEachDatabase(t *testing.T, settings string, test func(*testing.T, *daemontest.Daemon)) {
	t.Helper()
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) { test(t, daemontest.Start(t, url, settings)) })
}

// serveAlone runs a server on SQLite with no dispatcher, and returns its URL.
func serveAlone(t testing.TB, providers map[string]provider.Provider) string {
	t.Helper()
	cfg, err := config.Parse(daemontest.With("DATABASE", testenv.SQLiteURL(t), "CARRIER", "http://127.0.0.1/unused"), "config.toml", config.NeedAll)
	if err != nil {
		t.Fatal(err)
	}
	store, err := outbox.Open(t.Context(), cfg.Database.URL, outbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", cfg.Server.Listen)
	if err != nil {
		t.Fatal(err)
	}
	s := server.New(server.NewMetrics(), zerolog.Nop())
	s.Use(app.New(store, cfg), providers)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
		store.Close()
	})
	return "http://" + listener.Addr().String()
}
