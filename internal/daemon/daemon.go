// Package daemon runs everything that smsd run does.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/server"
)

// Options say what to run.
type Options struct {
	Config *config.Config
	// Dispatch holds the mode, the campaigns and the log.
	Dispatch dispatch.Options
	// SendOnly leaves out the listener and the Redis lists, for a drain beside a daemon.
	SendOnly bool
	// Reload, if set, is signalled when the settings should be read again.
	Reload <-chan struct{}
	// Listening, if set, is told the address that the server has bound, before anything is sent.
	Listening func(addr string)
}

// ErrNoProvider keeps real messages from ever going to a pretend gateway.
var ErrNoProvider = errors.New("no provider is set up; add a [[provider]] to the config (smsd init shows how), or try smsd demo")

// ballast is never touched. The live heap is so small that without it the
// collector would run every few turns, and take a fifth of the speed.
const ballast = 16 << 20

type daemon struct {
	Options
	log     zerolog.Logger
	store   *outbox.Store
	metrics *server.Metrics
	server  *server.Server

	// A reload replaces these.
	sender  *sender
	lists   *crew
	hooks   *crew
	retired sync.WaitGroup // earlier senders, finishing their sends
}

// Run returns when ctx ends or the mode is satisfied, once the sends in flight are recorded.
func Run(ctx context.Context, options Options) error {
	cfg := options.Config
	if len(cfg.Providers) == 0 {
		return ErrNoProvider
	}
	defer runtime.KeepAlive(make([]byte, ballast))
	listener, err := listen(options)
	if err != nil {
		return err
	}
	if listener != nil {
		defer listener.Close()
	}
	d := &daemon{Options: options, log: options.Dispatch.Log, metrics: server.NewMetrics()}
	d.server = server.New(d.metrics, d.log)
	if d.store, err = outbox.Open(ctx, cfg.Database.URL, outbox.Options{Log: d.log, Observe: d.metrics.ObserveWrite}); err != nil {
		return err
	}
	defer d.store.Close()
	return d.run(ctx, listener)
}

// listen returns nil if nothing is to listen.
func listen(options Options) (net.Listener, error) {
	address := options.Config.Server.Listen
	if address == "" || options.SendOnly {
		return nil, nil
	}
	listener, err := net.Listen("tcp", address)
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		err = fmt.Errorf("cannot listen on %s: %w; stop what is using it, or change listen under [server]", address, cause.Err)
	}
	return listener, err
}

func (d *daemon) run(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	providers, err := openProviders(d.store, d.Config)
	if err != nil {
		return err
	}
	a := app.New(d.store, d.Config)
	d.server.Use(a, providers)

	var serveErr error
	web, started := newCrew(ctx), d.log.Info().Stringer("db.instance", d.store)
	if listener != nil {
		web.start(func(ctx context.Context) {
			serveErr = d.server.Serve(ctx, listener)
			stop()
		})
		if started.Stringer("server.address", listener.Addr()); d.Listening != nil {
			d.Listening(listener.Addr().String())
		}
	}
	started.Msg("started")
	d.sender, d.lists, d.hooks = d.startSender(ctx, a, providers), d.startLists(ctx, a), d.startHooks(ctx, a)
	d.reloadUntilDone(ctx)

	// Each part stops after those that give it work: receipts follow sends, and events follow both.
	d.server.Stopping()
	d.lists.stop()
	sendErr := d.sender.wait()
	d.retired.Wait()
	web.stop()
	d.sender.providers.close(d.log)
	d.hooks.stop()
	d.log.Info().Msg("stopped")
	return errors.Join(sendErr, serveErr)
}
