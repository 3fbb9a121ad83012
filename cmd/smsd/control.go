package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"smsd/internal/app"
)

func (c *cli) pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pause CAMPAIGN",
		Short:   "Stop sending a campaign until it is resumed",
		Example: `  smsd pause spring-sale`,
		Args:    takes("CAMPAIGN"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			// A mistyped name must not look like success while the real campaign goes on.
			if _, err := a.Campaign(ctx, args[0]); errors.Is(err, app.ErrNotFound) {
				return fmt.Errorf("%w. To pause one before it has messages: smsd campaign %s --paused", err, app.ShellWord(args[0]))
			}
			return c.setPaused(ctx, a, args[0], true, "Paused %s.")
		}),
	}
}

func (c *cli) resumeCommand() *cobra.Command {
	var provider string
	cmd := &cobra.Command{
		Use:   "resume CAMPAIGN",
		Short: "Go on with a paused campaign, or with a held provider",
		Example: `  smsd resume spring-sale
  smsd resume --provider main`,
		Args: func(cmd *cobra.Command, args []string) error {
			if provider != "" {
				return takes()(cmd, args)
			}
			return takes("CAMPAIGN")(cmd, args)
		},
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			if provider != "" {
				return c.liftHolds(ctx, a, provider)
			}
			if _, err := a.Campaign(ctx, args[0]); err != nil {
				return err
			}
			return c.setPaused(ctx, a, args[0], false, "Resumed %s.")
		}),
	}
	cmd.Flags().StringVar(&provider, "provider", "", "lift the holds on the provider of this `name`, without waiting for a probe")
	return cmd
}

func (c *cli) setPaused(ctx context.Context, a *app.App, name string, paused bool, done string) error {
	settings, err := a.ChangeCampaign(ctx, name, app.Change{Paused: &paused})
	if err != nil {
		return err
	}
	return say(c, namedSettings{name, settings}, done, name)
}

func (c *cli) liftHolds(ctx context.Context, a *app.App, provider string) error {
	if _, ok := a.Config.Provider(provider); !ok {
		return fmt.Errorf("the config has no provider named %q", provider)
	}
	lifted, err := a.Store.LiftHolds(ctx, provider)
	if err != nil {
		return err
	}
	return say(c, map[string]int64{"lifted": lifted}, "Lifted %s on %s.", app.Count(lifted, "hold"), provider)
}

func (c *cli) cancelCommand() *cobra.Command {
	var id int64
	cmd := &cobra.Command{
		Use:   "cancel CAMPAIGN",
		Short: "Withdraw a campaign's waiting messages, or one message",
		Example: `  smsd cancel spring-sale
  smsd cancel --id 1042`,
		Args: func(cmd *cobra.Command, args []string) error {
			if id != 0 {
				return takes()(cmd, args)
			}
			return takes("CAMPAIGN")(cmd, args)
		},
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
			cancelled := int64(1)
			if id != 0 {
				_, err = a.CancelMessage(ctx, id)
			} else {
				cancelled, err = c.cancelCampaign(ctx, a, args[0])
			}
			if err != nil {
				return err
			}
			return say(c, map[string]int64{"cancelled": cancelled}, "Cancelled %s.", app.Count(cancelled, "message"))
		}),
	}
	cmd.Flags().Int64Var(&id, "id", 0, "cancel only the message with this `id`")
	return cmd
}

func (c *cli) cancelCampaign(ctx context.Context, a *app.App, name string) (int64, error) {
	if _, err := a.Campaign(ctx, name); err != nil {
		return 0, err
	}
	if err := c.confirm(ctx, "Cancel every waiting message of %q?", name); err != nil {
		return 0, err
	}
	return a.Cancel(ctx, name)
}
