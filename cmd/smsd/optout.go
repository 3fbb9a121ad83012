package main

import (
	"context"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/loader"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (c *cli) optOutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "optout",
		Short: "Manage the numbers that must not be texted",
		Example: `  smsd optout add +12025550143
  smsd optout import unsubscribed.csv --region US`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("say add, remove, list or import") },
	}
	cmd.AddCommand(
		c.optOutChange("add", "Put numbers on the list", "added", "Added %s.", (*app.App).AddOptOuts),
		c.optOutChange("remove", "Take numbers off the list", "removed", "Removed %s.", (*app.App).RemoveOptOuts),
		c.optOutList(), c.optOutImport())
	return cmd
}

func (c *cli) optOutChange(verb, short, field, done string, change func(*app.App, context.Context, []string) (int, error)) *cobra.Command {
	return c.withRegion(&cobra.Command{
		Use:   verb + " PHONE…",
		Short: short,
		Args:  func(cmd *cobra.Command, args []string) error { return takes("PHONE")(cmd, args[:min(len(args), 1)]) },
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			n, err := change(a, ctx, args)
			if err != nil {
				return err
			}
			return say(c, map[string]int{field: n}, done, app.Count(n, "number"))
		}),
	})
}

func (c *cli) optOutList() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the numbers, with how and when each opted out",
		Args:  takes(),
		RunE: c.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			list, err := a.Store.OptOuts(ctx, "", math.MaxInt32)
			if err != nil {
				return err
			}
			return report(c, append([]outbox.OptOut{}, list...), func(p *page) {
				if len(list) == 0 && isTerminal(os.Stdout) {
					p.line("Nobody has opted out.")
				}
				for _, entry := range list {
					p.line("%-16s  %-8s  %s", entry.Phone, entry.Source, localTime(entry.Created))
				}
			})
		}),
	}
}

func (c *cli) optOutImport() *cobra.Command {
	var options loader.Options
	var region sms.Region
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Put every number in a file on the list",
		Args:  takes("FILE"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			file, err := openInput(args[0], &options)
			if err != nil {
				return err
			}
			defer file.Close()
			result, err := a.ImportOptOuts(ctx, interruptible(ctx, file), options, region)
			if err != nil {
				return err
			}
			err = report(c, result, func(p *page) {
				p.line("Added %s from %s.", app.Count(result.Added, "number"), app.Count(result.Rows, "row"))
				p.note(result.Hidden, "Left out: %s. Unhide them, or those people can still be texted.", "hidden row")
				p.rejects(result.Rejects)
			})
			if missed := result.Rejected + result.Hidden; err == nil && missed > 0 {
				return fmt.Errorf("%s did not reach the opt-out list; mend the file and import it again", app.Count(missed, "row"))
			}
			return err
		}),
	}
	addFileFlags(cmd.Flags(), &options, &region)
	return cmd
}
