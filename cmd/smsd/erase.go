package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/sms"
)

func (c *cli) purgeCommand() *cobra.Command {
	var before sms.Instant
	cmd := &cobra.Command{
		Use:   "purge --before TIME",
		Short: "Drop old messages and replies, keeping totals and opt-outs",
		Example: `  smsd purge --before 90d
  smsd purge --before 2027-01-01`,
		Args: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("before") {
				return usagef("--before is missing")
			}
			return takes()(cmd, args)
		},
		RunE: c.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			if err := c.confirm(ctx, "Drop everything that finished before %s?", localTime(before)); err != nil {
				return err
			}
			purged, err := a.Store.Purge(ctx, before)
			if err != nil {
				return err
			}
			return say(c, map[string]int{"purged": purged}, "Dropped %s that finished before %s.", app.Count(purged, "message"), localTime(before))
		}),
	}
	cmd.Flags().Var(flagOf(&before, "time", parsePast), "before", "a time, or an age such as 90d")
	return cmd
}

func parsePast(text string) (sms.Instant, error) {
	if age, err := sms.ParseSpan(text); err == nil {
		return sms.InstantOf(time.Now().Add(-age)), nil
	}
	moment, err := sms.ParseMoment(text, time.Now())
	// A time of day alone means its next occurrence, which here would drop everything.
	if later, _ := sms.ParseMoment(text, time.Now().AddDate(0, 0, 2)); err == nil && !later.Time.Equal(moment.Time) {
		return 0, errors.New("give a date too")
	}
	return sms.InstantOf(moment.Time), err
}

func (c *cli) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "forget PHONE",
		Short:   "Erase a person's messages and replies, keeping their opt-out",
		Example: `  smsd forget +12025550143`,
		Args:    takes("PHONE"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			if err := c.confirm(ctx, "Erase everything sent to or received from %q?", args[0]); err != nil {
				return err
			}
			done, err := a.Forget(ctx, args[0])
			if err != nil {
				return err
			}
			return say(c, done, "Erased %s sent or waiting, and %s received.", app.Count(done.Messages, "message"), number(done.Replies))
		}),
	}
}
