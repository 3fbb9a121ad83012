package main

import (
	"context"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (c *cli) repliesCommand() *cobra.Command {
	var limit uint32
	cmd := &cobra.Command{
		Use:     "replies [PHONE]",
		Short:   "List what people have texted back, newest first",
		Example: `  smsd replies --limit 500 --json`,
		Args:    takes("[PHONE]"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) (err error) {
			var from sms.Phone
			if len(args) > 0 {
				if from, err = a.Phone(args[0]); err != nil {
					return err
				}
			}
			replies, err := a.Store.Replies(ctx, from, 0, int(limit))
			if err != nil {
				return err
			}
			return report(c, append([]outbox.Reply{}, replies...), func(p *page) {
				if p.replies(replies); len(replies) == 0 {
					p.line("No replies.")
				} else if len(replies) == int(limit) {
					p.line("These are the latest %d; --limit shows more.", limit)
				}
			})
		}),
	}
	cmd.Flags().Uint32Var(&limit, "limit", 100, "the most to list")
	return cmd
}

func (p *page) replies(replies []outbox.Reply) {
	var rows [][]string
	for _, r := range replies {
		rows = append(rows, []string{localTime(r.Received), string(r.From), string(r.Intent), r.Text})
	}
	p.table(rows)
}
