package daemon

import (
	"context"
	"sync"

	"smsd/internal/app"
	"smsd/internal/hooks"
	"smsd/internal/loader/redislist"
)

// crew is a set of jobs that run until it is stopped, whatever becomes of the context it was made from.
type crew struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newCrew(ctx context.Context) *crew {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return &crew{ctx: ctx, cancel: cancel}
}

func (c *crew) start(job func(context.Context)) { c.running.Go(func() { job(c.ctx) }) }

func (c *crew) stop() {
	c.cancel()
	c.running.Wait()
}

func (d *daemon) startLists(ctx context.Context, a *app.App) *crew {
	lists, log := newCrew(ctx), d.Dispatch.Log
	if !d.SendOnly {
		for _, source := range a.Config.Redis {
			lists.start(func(ctx context.Context) { redislist.Run(ctx, a, source, log) })
		}
	}
	return lists
}

func (d *daemon) startHooks(ctx context.Context, a *app.App) *crew {
	senders, log := newCrew(ctx), d.Dispatch.Log
	for _, hook := range a.Config.Hooks {
		// A command that only sends may lack a hook's ${NAME}. Its events wait for a daemon.
		if hook.URL != "" && hook.Secret != "" {
			senders.start(func(ctx context.Context) { hooks.Run(ctx, a.Store, hook, log) })
		}
	}
	return senders
}
