package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/sms"
)

type namedSettings struct {
	Name string `json:"name"`
	app.Settings
}

func (c *cli) campaignCommand() *cobra.Command {
	var change app.Change
	cmd := &cobra.Command{
		Use:   "campaign NAME",
		Short: "Show or change a campaign's rules, even before it has messages",
		Long:  `Show or change a campaign's rules, even before it has messages. The value "none" removes a rule.`,
		Example: `  smsd campaign login --priority 10 --ttl 5m --essential --redact
  smsd campaign spring-sale --window "Mon-Sat 09:00-20:00" --budget 250
  smsd campaign spring-sale --budget none`,
		Args: takes("NAME"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			settings, err := a.Campaign(ctx, args[0])
			if change != (app.Change{}) {
				settings, err = a.ChangeCampaign(ctx, args[0], change)
			}
			isNew := errors.Is(err, app.ErrNotFound)
			if err != nil && !isNew {
				return err
			}
			return report(c, namedSettings{args[0], settings}, func(p *page) {
				p.line("Campaign %s%s", args[0], orElse(isNew, " has no messages or settings yet", ""))
				p.settings(settings)
			})
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(optional(&change.Priority, "int", strconv.Atoi), "priority", "added to each message's own; higher goes first")
	flags.Var(optional(&change.Window, "hours", sms.ParseWindow), "window", "hours in each recipient's own time")
	flags.Var(optional(&change.TTL, "span", sms.ParseSpan), "ttl", "how long after its send time a message expires")
	flags.Var(optional(&change.Budget, "amount", sms.ParseMoney), "budget", "pause before the cost passes this")
	optionalBool(flags, &change.Paused, "paused", "keep its messages back")
	optionalBool(flags, &change.Essential, "essential", "send even to numbers on the opt-out list, as for login codes")
	optionalBool(flags, &change.Redact, "redact", "never show its texts, and erase those that have finished")
	return cmd
}

func (p *page) settings(s app.Settings) {
	p.table([][]string{
		{"Priority", strconv.Itoa(s.Priority)},
		{"Paused", orElse(s.Paused != sms.NotPaused, "yes, by the "+string(s.Paused), "no")},
		{"Window", cmp.Or(s.Window, "none")},
		{"TTL", cmp.Or(s.TTL, "none")},
		{"Budget", orElse(s.Budget > 0, s.Budget.String(), "none")},
		{"Essential", orElse(s.Essential, "yes", "no")},
		{"Redact", orElse(s.Redact, "yes", "no")},
	})
}
