// Package daemon runs everything that smsd run does.
package daemon

import (
	"context"
	"errors"
	"fmt"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/provider"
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
	// Listening, if set, is told the address that the server has bound.
	Listening func(addr string)
}

// ErrNoProvider keeps real messages from ever going to a pretend gateway.
var ErrNoProvider = errors.New("no provider is set up; add a [[provider]] to the config (smsd init shows how), or try smsd demo")

// Run returns when ctx ends or the mode is satisfied, once the sends in flight are recorded.
func Run(ctx context.Context, options Options) (err error) {
	cfg := options.Config
	if len(cfg.Providers) == 0 {
		return ErrNoProvider
	}
	store, err := outbox.Open(ctx, cfg.Database.URL, outbox.Options{Log: options.Dispatch.Log})
	if err != nil {
		return err
	}
	defer store.Close()
	a := app.New(store, cfg)
	providers := map[string]provider.Provider{}
	for _, settings := range cfg.Providers {
		env := cfg.Env(settings)
		env.Store = func(ctx context.Context, inbound provider.Inbound) error {
			return a.Receive(ctx, settings.Name, inbound)
		}
		if providers[settings.Name], err = settings.Settings.Open(env); err != nil {
			return fmt.Errorf("provider %s: %w", settings.Name, err)
		}
		defer providers[settings.Name].Close()
	}
	return dispatch.New(store, cfg, providers, options.Dispatch).Run(ctx)
}
