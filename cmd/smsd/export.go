package main

import (
	"bufio"
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func addFilterFlags(cmd *cobra.Command, filter *outbox.Filter) {
	cmd.Flags().StringVar(&filter.Campaign, "campaign", "", "only the campaign of this `name`")
	cmd.Flags().Var(flagOf(&filter.State, "state", sms.ParseState), "state", "only messages in this state")
	cmd.Flags().StringVar(&filter.Error, "error", "", "only messages whose error contains this `text`")
}

func (c *cli) exportCommand() *cobra.Command {
	var filter outbox.Filter
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write every message as CSV, or with --json as one object a line",
		Example: `  smsd export --campaign spring-sale --state failed > failed.csv`,
		Args:    takes(),
		RunE: c.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			if !c.json {
				return a.Export(ctx, os.Stdout, filter)
			}
			out := bufio.NewWriter(os.Stdout)
			encoder := newEncoder(out)
			return cmp.Or(a.EachMessage(ctx, filter, func(m app.Message) error { return encoder.Encode(m) }), out.Flush())
		}),
	}
	addFilterFlags(cmd, &filter)
	return cmd
}
