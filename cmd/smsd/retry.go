package main

import (
	"context"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (c *cli) retryCommand() *cobra.Command {
	var filter outbox.Filter
	cmd := &cobra.Command{
		Use:   "retry [ID…]",
		Short: "Queue failed, unknown, undelivered, expired or cancelled messages again",
		Example: `  smsd retry --state failed --campaign spring-sale --error 'HTTP 500'
  smsd retry 1042 1043`,
		Args: func(_ *cobra.Command, args []string) (err error) {
			if !filter.State.Retryable() && (filter.State != "" || len(args) == 0) {
				return usagef("give ids, or --state with failed, unknown, undelivered, expired or cancelled")
			}
			filter.IDs, err = parseIDs(args)
			return err
		},
		RunE: c.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			if filter.State == sms.Unknown {
				if err := c.confirm(ctx, "Unknown messages may have gone out, so people could be texted twice. Send them again?"); err != nil {
					return err
				}
			}
			done, err := a.Retry(ctx, filter)
			if err != nil {
				return err
			}
			return report(c, done, func(p *page) {
				p.line("Queued %s again.", app.Count(done.Queued, "message"))
				p.note(done.Skipped, "Skipped %s with an erased text or a bad number.", "message")
			})
		}),
	}
	addFilterFlags(cmd, &filter)
	return cmd
}
