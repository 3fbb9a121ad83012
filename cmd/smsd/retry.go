package main

import (
	"context"
	"fmt"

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
			inDoubt, err := retriesUnknown(ctx, a, filter)
			if err != nil {
				return err
			}
			if inDoubt {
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

// retriesUnknown also refuses ids that cannot be retried, before any is.
func retriesUnknown(ctx context.Context, a *app.App, filter outbox.Filter) (unknown bool, err error) {
	if filter.State != "" {
		return filter.State == sms.Unknown, nil
	}
	for _, id := range filter.IDs {
		message, err := a.Message(ctx, id)
		if err != nil {
			return false, err
		}
		if !message.State.Retryable() {
			return false, fmt.Errorf("message %d is %s, so it cannot be retried", id, message.State)
		}
		unknown = unknown || message.State == sms.Unknown
	}
	return unknown, nil
}
