package daemon

import (
	"context"
	"errors"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/dispatch"
)

func (d *daemon) reloadUntilDone(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.sender.done:
			return
		case <-d.Reload:
			err := d.reload(ctx)
			if d.metrics.ObserveReload(err); err != nil {
				d.log.Error().Err(err).Msg("cannot reload; the old settings stay")
			} else {
				d.log.Info().Msg("reloaded the settings")
			}
		}
	}
}

// reload changes nothing unless it can change everything.
func (d *daemon) reload(ctx context.Context) error {
	cfg, err := config.Load(d.Config.Path, config.NeedAll)
	switch {
	case err != nil:
		return err
	case d.Dispatch.Mode == dispatch.Once:
		return errors.New("a run of one message does not reload")
	case len(cfg.Providers) == 0:
		return ErrNoProvider
	case cfg.Database.URL != d.Config.Database.URL:
		return errors.New("url under [database] has changed, which takes a restart")
	case cfg.Server.Listen != d.Config.Server.Listen:
		return errors.New("listen under [server] has changed, which takes a restart")
	}
	providers, err := openProviders(d.store, cfg)
	if err != nil {
		return err
	}
	if cfg.Log.Level != d.Config.Log.Level {
		level, _ := zerolog.ParseLevel(cfg.Log.Level) // the config has checked it
		d.Dispatch.Log = d.Dispatch.Log.Level(level)
	}
	d.Config = cfg
	a := app.New(d.store, cfg)
	d.server.Use(a, providers)

	// Dispatchers share rates and claims through the database, so the new one need not wait for a slow send.
	d.retire(d.sender)
	d.sender = d.startSender(ctx, a, providers)
	d.lists.stop()
	d.lists = d.startLists(ctx, a)
	d.hooks.stop()
	d.hooks = d.startHooks(ctx, a)
	return nil
}

func (d *daemon) retire(old *sender) {
	old.stop()
	d.retired.Go(func() {
		if err := old.wait(); err != nil {
			d.log.Error().Err(err).Msg("sending under the old settings ended badly")
		}
		old.providers.close(d.log)
	})
}
