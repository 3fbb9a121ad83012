package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/provider"
	"smsd/internal/sms"
)

// providers are open, and listed by name.
type providers map[string]provider.Provider

// openProviders takes no App, since making one would change the hooks of a daemon whose reload may yet fail.
func openProviders(store *outbox.Store, cfg *config.Config) (providers, error) {
	open := providers{}
	for _, settings := range cfg.Providers {
		env := cfg.Env(settings)
		env.Store = func(ctx context.Context, in provider.Inbound) error {
			return store.Receive(ctx, settings.Name, in.Receipts, in.Replies, cfg.Messages.Keywords)
		}
		p, err := settings.Settings.Open(env)
		if err != nil {
			open.close(zerolog.Nop())
			return nil, fmt.Errorf("provider %s: %w", settings.Name, err)
		}
		open[settings.Name] = p
	}
	return open, nil
}

func (open providers) close(log zerolog.Logger) {
	for name, p := range open {
		if err := p.Close(); err != nil {
			log.Warn().Err(err).Str("sms.provider", name).Msg("cannot close the provider")
		}
	}
}

// sender is a running dispatcher under one set of settings.
type sender struct {
	providers providers
	stop      context.CancelFunc
	done      chan struct{}
	err       error
}

func (d *daemon) startSender(ctx context.Context, a *app.App, open providers) *sender {
	options, observe := d.Dispatch, d.Dispatch.Observe
	options.Observe = func(provider string, class sms.Class, took time.Duration) {
		if d.metrics.ObserveSend(provider, class, took); observe != nil {
			observe(provider, class, took)
		}
	}
	ctx, stop := context.WithCancel(ctx)
	s := &sender{providers: open, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.err = dispatch.New(a.Store, a.Config, open, options).Run(ctx)
	}()
	return s
}

// wait returns once the dispatcher has ended and recorded its sends.
func (s *sender) wait() error {
	<-s.done
	return s.err
}
