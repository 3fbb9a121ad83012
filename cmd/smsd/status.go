package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/sms"
)

// How much of each list fits on one screen.
const (
	campaignsShown = 10
	errorsShown    = 5
	adviceShown    = 8
)

func (c *cli) statusCommand() *cobra.Command {
	var campaign string
	var watch bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Report progress, providers, errors and what needs a person",
		Example: `  smsd status --watch
  smsd status --campaign spring-sale --json`,
		Args: takes(),
		RunE: c.withApp(func(ctx context.Context, a *app.App, _ []string) error {
			for {
				status, err := a.Status(ctx, campaign)
				if err != nil {
					return err
				}
				if watch && !c.json && isTerminal(os.Stdout) {
					fmt.Print("\x1b[H\x1b[2J")
				}
				if err := report(c, status, func(p *page) { p.status(status) }); err != nil || !watch || !sleep(ctx, time.Second) {
					return err
				}
			}
		}),
	}
	cmd.Flags().StringVar(&campaign, "campaign", "", "report on the campaign of this `name` alone")
	cmd.Flags().BoolVar(&watch, "watch", false, "report again every second")
	return cmd
}

func (p *page) status(s *app.Status) {
	if s.Simulated {
		p.line("SIMULATED: the provider is a fake carrier, and nobody is texted.")
	}
	p.summary(s)
	p.campaigns(s.Campaigns)
	p.providers(s)
	if len(s.Errors) > 0 {
		p.heading("Commonest errors")
		var rows [][]string
		for _, e := range s.Errors[:min(len(s.Errors), errorsShown)] {
			rows = append(rows, []string{number(e.Messages), string(e.State), e.Reason})
		}
		p.table(rows)
	}
	if len(s.Attention) > 0 {
		p.heading("Needs attention")
		for _, advice := range s.Attention[:min(len(s.Attention), adviceShown)] {
			if p.line("  %s.", advice.Problem); advice.Command != "" {
				p.line("      %s", advice.Command)
			}
		}
		p.more(len(s.Attention) - adviceShown)
	}
}

func (p *page) more(n int) {
	if n > 0 {
		p.line("  and %s more, which --json lists", number(n))
	}
}

func (p *page) summary(s *app.Status) {
	if s.Counts.Total() == 0 {
		p.line("No messages yet. Queue some with smsd import FILE.")
		return
	}
	var counts []string
	for _, state := range sms.States {
		if n := s.Counts[state]; n > 0 {
			counts = append(counts, number(n)+" "+string(state))
		}
	}
	p.line("%s: %s", app.Count(s.Counts.Total(), "message"), strings.Join(counts, ", "))
	var rows [][]string
	add := func(shown bool, name, value string) {
		if shown {
			rows = append(rows, []string{name, value})
		}
	}
	add(s.Rate > 0, "Rate", pace(&s.Progress))
	add(s.OldestDue != 0, "Oldest due", span(s.Time.Sub(s.OldestDue))+" ago")
	for _, w := range s.Waiting {
		add(true, "Waiting", number(w.Messages)+" "+app.WaitText(w.Reason)+orElse(w.Until != sms.Never && w.Until > s.Time, ", next at "+localTime(w.Until), ""))
	}
	add(s.Segments > 0, "Sent", app.Count(s.Segments, "segment")+orElse(s.Cost > 0, ", cost "+s.Cost.String(), ""))
	if s.DeliveryRate != nil {
		add(true, "Delivery rate", fmt.Sprintf("%.1f%% of those with a receipt", 100**s.DeliveryRate))
	} else {
		add(s.Counts[sms.Sent] > 0, "Receipts", `none, so "sent" means only that the provider accepted it`)
	}
	p.table(rows)
}

func pace(progress *app.Progress) string {
	if progress.Rate == 0 {
		return ""
	}
	digits := 0
	if progress.Rate < 10 {
		digits = 2
	}
	text := humanize.CommafWithDigits(progress.Rate, digits) + "/s"
	if progress.SecondsLeft != nil {
		text += ", " + seconds(*progress.SecondsLeft) + " left"
	}
	return text
}

func (p *page) campaigns(campaigns []*app.CampaignStatus) {
	if len(campaigns) == 0 {
		return
	}
	p.heading("Campaigns")
	var rows [][]string
	for _, c := range campaigns[:min(len(campaigns), campaignsShown)] {
		total := c.Counts.Total()
		done := total - c.Counts.Unfinished()
		var notes []string
		for _, state := range []sms.State{sms.Failed, sms.Unknown} {
			if n := c.Counts[state]; n > 0 {
				notes = append(notes, number(n)+" "+string(state))
			}
		}
		for _, w := range c.Waiting {
			notes = append(notes, number(w.Messages)+" "+app.WaitText(w.Reason))
		}
		rows = append(rows, []string{
			c.Name, fmt.Sprintf("%3d%%", 100*done/max(total, 1)), number(done) + " of " + number(total), pace(&c.Progress), strings.Join(notes, ", "),
		})
	}
	p.table(rows)
	p.more(len(campaigns) - campaignsShown)
}

func (p *page) providers(s *app.Status) {
	p.heading("Providers")
	var rows [][]string
	for _, provider := range s.Providers {
		why := provider.Reason + orElse(provider.Until > s.Time, "; next try in "+span(provider.Until.Sub(s.Time)), "")
		rows = append(rows, []string{provider.Name, provider.Type, provider.Rate, string(provider.State), why})
	}
	if len(rows) == 0 {
		rows = [][]string{{"none; add a [[provider]] to the config"}}
	}
	p.table(rows)

	p.heading("Daemons")
	rows = nil
	for _, d := range s.Daemons {
		rows = append(rows, []string{
			d.Host, fmt.Sprintf("pid %d", d.PID), "up " + span(d.Seen.Sub(d.Started)), "seen " + span(s.Time.Sub(d.Seen)) + " ago", strings.Join(d.Campaigns, ", "),
		})
	}
	if len(rows) == 0 {
		rows = [][]string{{"none running"}}
	}
	p.table(rows)
}
