package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (c *cli) sendCommand() *cobra.Command {
	var draft sms.Draft
	var at, expires sms.Moment
	cmd := &cobra.Command{
		Use:   "send PHONE TEXT",
		Short: "Queue one message",
		Example: `  smsd send +12025550143 'Your order is ready'
  smsd send +12025550143 'Your code is 481516' --campaign login --priority 10 --expires 5m`,
		Args: takes("PHONE", "TEXT"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			if err := checkTimes(at, expires); err != nil {
				return err
			}
			now := a.Now()
			at, expires = at.From(now), expires.From(now)
			draft.Phone, draft.Content, draft.SendAt = args[0], args[1], at.Time
			draft.ExpiresAt = app.Expiry(expires, at.Time, now)
			message, err := a.Check(draft)
			if err != nil {
				return err
			}
			suppressed, err := willBeSuppressed(ctx, a, message)
			if err != nil {
				return err
			}
			ids, err := a.Queue(ctx, outbox.Request{Messages: []sms.Message{message}})
			if err != nil {
				return err
			}
			queued := struct {
				ID       int64     `json:"id"`
				Phone    sms.Phone `json:"phone"`
				Campaign string    `json:"campaign"`
				Segments int       `json:"segments"`
				OptedOut bool      `json:"opted_out"`
			}{ids[0], message.Phone, message.Campaign, message.Segments, suppressed}
			return report(c, queued, func(p *page) {
				p.line("Queued message %d to %s: %s%s%s.", queued.ID, queued.Phone, app.Count(queued.Segments, "segment"),
					orElse(at.Time.IsZero(), "", ", for "+localTime(sms.InstantOf(at.Time))),
					orElse(expires.Time.IsZero(), "", ", to expire "+localTime(sms.InstantOf(message.ExpiresAt))))
				if suppressed {
					p.line("The number is on the opt-out list, so the message will be suppressed.")
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&draft.Campaign, "campaign", sms.DefaultCampaign, "the campaign's `name`")
	flags.IntVar(&draft.Priority, "priority", 0, "higher goes first")
	flags.StringVar(&draft.Sender, "sender", "", "the `name` or number to send from")
	flags.StringVar(&draft.Ref, "ref", "", "your own `reference`")
	flags.StringVar(&draft.Timezone, "timezone", "", "the recipient's `zone`, such as Europe/Paris")
	flags.Var(momentFlag(&at), "at", "when to send: a time, or a span such as 2h")
	flags.Var(momentFlag(&expires), "expires", "when it is too late: a time, or a span from the send time")
	return cmd
}

func willBeSuppressed(ctx context.Context, a *app.App, message sms.Message) (bool, error) {
	listed, err := a.Store.OptedOut(ctx, []sms.Phone{message.Phone})
	if err != nil || !listed[message.Phone] {
		return false, err
	}
	settings, err := a.Campaign(ctx, message.Campaign)
	if errors.Is(err, app.ErrNotFound) {
		return true, nil
	}
	return !settings.Essential, err
}
