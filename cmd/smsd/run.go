package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (c *cli) runCommand() *cobra.Command {
	var drain, once bool
	var campaigns []string
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Send what is queued, and keep running",
		Long: `Send what is queued, and keep running. Several can share one database.

SIGTERM or Ctrl-C finishes and records the sends in flight, then exits. SIGHUP reloads the config.`,
		Example: `  smsd run
  smsd run --drain --campaign spring-sale`,
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			reload := reloadSignals(ctx)
			cfg, err := config.Load(c.configPath, config.NeedAll)
			if err != nil {
				return err
			}
			if len(cfg.Providers) == 0 {
				return daemon.ErrNoProvider
			}
			options := daemon.Options{Config: cfg, Reload: reload, Dispatch: dispatch.Options{Campaigns: campaigns, Log: c.logger(cfg, zerolog.TraceLevel)}}
			if !drain && !once {
				return daemon.Run(ctx, options)
			}
			if options.Dispatch.Mode = dispatch.Drain; once {
				options.Dispatch.Mode = dispatch.Once
			}
			a, err := c.open(ctx, cfg, outbox.Options{})
			for _, campaign := range campaigns {
				if err == nil {
					_, err = a.Campaign(ctx, campaign)
				}
			}
			if err != nil {
				return err
			}
			status, outcome := runToEnd(ctx, a, options)
			if status != nil {
				err = report(c, status, func(p *page) { p.status(status) })
			}
			return cmp.Or(err, outcome)
		},
	}
	cmd.Flags().BoolVar(&drain, "drain", false, "exit when nothing is due, in flight or awaiting a retry")
	cmd.Flags().BoolVar(&once, "once", false, "send one message, then exit")
	cmd.Flags().StringArrayVar(&campaigns, "campaign", nil, "send only the campaign of this `name`; may be repeated")
	return cmd
}

func reloadSignals(ctx context.Context) <-chan struct{} {
	signals, reload := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, syscall.SIGHUP)
	go func() {
		for range signals {
			select {
			case reload <- struct{}{}:
			case <-ctx.Done():
			}
		}
	}()
	return reload
}

// runToEnd runs a dispatcher that stops by itself. It returns the report, if
// there is one to show, and how the run should end.
func runToEnd(ctx context.Context, a *app.App, options daemon.Options) (*app.Status, error) {
	campaigns := options.Dispatch.Campaigns
	before, err := a.Finished(ctx, campaigns)
	if err != nil {
		return nil, err
	}
	outcome := daemon.Run(ctx, options)
	if outcome != nil && !errors.As(outcome, new(*dispatch.StuckError)) {
		return nil, outcome
	}
	ctx = context.WithoutCancel(ctx)
	after, err := a.Finished(ctx, campaigns)
	if err != nil {
		return nil, err
	}
	if outcome == nil && (after[sms.Failed] > before[sms.Failed] || after[sms.Unknown] > before[sms.Unknown]) {
		outcome = errIncomplete
	}
	only := ""
	if len(campaigns) == 1 {
		only = campaigns[0]
	}
	status, err := a.Status(ctx, only)
	if errors.Is(err, app.ErrNotFound) { // an import that queued nothing
		return nil, outcome
	}
	return status, cmp.Or(err, outcome)
}

// drain sends one campaign for a person who is watching: with a progress bar, and only warnings logged.
func (c *cli) drain(ctx context.Context, a *app.App, campaign string) (*app.Status, error) {
	level := zerolog.WarnLevel
	if isTerminal(os.Stderr) {
		level = zerolog.ErrorLevel // the bar shows a provider's trouble
	}
	defer sendProgress(ctx, a, campaign)()
	return runToEnd(ctx, a, daemon.Options{
		Config: a.Config, SendOnly: true,
		Dispatch: dispatch.Options{Mode: dispatch.Drain, Campaigns: []string{campaign}, Log: c.logger(a.Config, level)},
	})
}
