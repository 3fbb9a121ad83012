package main

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"smsd/internal/app"
)

func (c *cli) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show ID|PHONE",
		Short: "Show one message, or everything about one number",
		Example: `  smsd show 1042
  smsd show +12025550143`,
		Args: takes("ID or PHONE"),
		RunE: c.withApp(func(ctx context.Context, a *app.App, args []string) error {
			if id, ok := parseID(args[0]); ok {
				message, err := a.Message(ctx, id)
				if err == nil {
					return report(c, message, func(p *page) { p.message(message) })
				}
				if _, notPhone := a.Phone(args[0]); notPhone != nil || !errors.Is(err, app.ErrNotFound) {
					return err
				}
			}
			person, err := a.Person(ctx, args[0])
			if err != nil {
				return err
			}
			return report(c, person, func(p *page) { p.person(person) })
		}),
	}
}

func (p *page) message(m app.Message) {
	p.line("Message %d to %s: %s", m.ID, m.Phone, m.State)
	p.table(slices.DeleteFunc([][]string{
		{"Text", m.Content},
		{"Campaign", m.Campaign},
		{"Reference", m.Ref},
		{"Sender", m.Sender},
		{"Priority", orElse(m.Priority != 0, strconv.Itoa(m.Priority), "")},
		{"Segments", orElse(m.Segments > 0, strconv.Itoa(m.Segments), "")},
		{"Cost", orElse(m.Cost > 0, m.Cost.String(), "")},
		{"Attempts", strconv.Itoa(m.Attempts)},
		{"Provider", m.Provider},
		{"Provider's id", m.ProviderID},
		{"Error", m.Error},
		{"Queued", localTime(m.Created)},
		{"Due", localTime(m.Due)},
		{"Expires", localTime(m.Expires)},
		{"Finished", localTime(m.Finished)},
		{"Receipt", localTime(m.Receipt)},
	}, func(row []string) bool { return row[1] == "" }))
}

func (p *page) person(person app.Person) {
	p.line("%s: %s%s", person.Phone, app.Count(len(person.Messages), "message"), orElse(person.OptedOut, ", and on the opt-out list", ""))
	var rows [][]string
	for _, m := range person.Messages {
		state := string(m.State) + orElse(m.Error != "", " ("+m.Error+")", "")
		rows = append(rows, []string{strconv.FormatInt(m.ID, 10), localTime(max(m.Created, m.Finished)), m.Campaign, m.Ref, state, m.Content})
	}
	p.table(rows)
	if len(person.Replies) > 0 {
		p.heading("Replies")
		p.replies(person.Replies)
	}
}
