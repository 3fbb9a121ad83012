package app

import (
	"context"
	"errors"
	"io"
	"strconv"

	"smsd/internal/config"
	"smsd/internal/loader"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// Message is a stored message, as reports show it.
type Message struct {
	ID         int64       `json:"id"`
	Ref        string      `json:"ref"`
	Campaign   string      `json:"campaign"`
	Phone      sms.Phone   `json:"phone"`
	Content    string      `json:"content"` // empty in a redacted campaign
	State      sms.State   `json:"state"`
	Attempts   int         `json:"attempts"`
	Segments   int         `json:"segments"`
	Provider   string      `json:"provider"`
	ProviderID string      `json:"provider_id"`
	Error      string      `json:"error"`
	Sender     string      `json:"sender"`
	Priority   int         `json:"priority"`
	Cost       sms.Money   `json:"cost"`
	Created    sms.Instant `json:"created_at"`
	SendAt     sms.Instant `json:"send_at"`
	Due        sms.Instant `json:"due_at"` // of its next attempt
	Expires    sms.Instant `json:"expires_at"`
	Finished   sms.Instant `json:"finished_at"`
	Receipt    sms.Instant `json:"receipt_at"`
}

func messageOf(r *outbox.Row) Message {
	m := Message{
		ID: r.Key.ID, Ref: r.Ref, Campaign: r.Campaign, Phone: r.Phone, Content: r.Content, State: r.State,
		Attempts: r.Attempts, Segments: r.Segments, Provider: r.Provider, ProviderID: r.ProviderID, Error: r.Error,
		Sender: r.Sender, Priority: r.Priority, Cost: r.Cost,
		Created: r.Created, SendAt: r.Start, Expires: r.Expires, Finished: r.Finished, Receipt: r.Receipt,
	}
	if r.State == sms.Queued {
		m.Due = r.Due
	}
	return m
}

// Message looks one up. If the database has handed its id out twice, it is the later one.
func (a *App) Message(ctx context.Context, id int64) (found Message, err error) {
	err = a.Store.Each(ctx, outbox.Filter{IDs: []int64{id}}, func(row *outbox.Row) error {
		if row.Created >= found.Created {
			found = messageOf(row)
		}
		return nil
	})
	if err == nil && found.State == "" {
		err = notFound("there is no message %d", id)
	}
	return found, err
}

// Person is everything stored about one number.
type Person struct {
	Phone    sms.Phone      `json:"phone"`
	OptedOut bool           `json:"opted_out"`
	Messages []Message      `json:"messages"`
	Replies  []outbox.Reply `json:"replies"` // the latest hundred
}

// Person looks a number up, however it is spelled.
func (a *App) Person(ctx context.Context, typed string) (Person, error) {
	phone, err := a.Phone(typed)
	if err != nil {
		return Person{}, err
	}
	rows, rowsErr := a.Store.ByPhone(ctx, phone)
	listed, listErr := a.Store.OptedOut(ctx, []sms.Phone{phone})
	replies, repliesErr := a.Store.Replies(ctx, phone, 0, 100)
	person := Person{Phone: phone, OptedOut: listed[phone], Messages: make([]Message, len(rows)), Replies: append([]outbox.Reply{}, replies...)}
	for i, row := range rows {
		person.Messages[i] = messageOf(row)
	}
	return person, errors.Join(rowsErr, listErr, repliesErr)
}

var exportColumns = []string{
	"id", "ref", "campaign", "phone", "content", "state", "attempts", "segments", "provider", "provider_id", "error",
	"created_at", "send_at", "expires_at", "finished_at", "receipt_at", "sender", "cost",
}

// Export writes messages as CSV that is safe to open in a spreadsheet.
func (a *App) Export(ctx context.Context, w io.Writer, filter outbox.Filter) error {
	sheet := loader.NewSheetWriter(w)
	if err := sheet.Write(exportColumns); err != nil {
		return err
	}
	err := a.EachMessage(ctx, filter, func(m Message) error {
		return sheet.Write([]string{
			strconv.FormatInt(m.ID, 10), m.Ref, m.Campaign, string(m.Phone), m.Content, string(m.State),
			strconv.Itoa(m.Attempts), strconv.Itoa(m.Segments), m.Provider, m.ProviderID, m.Error,
			m.Created.String(), m.SendAt.String(), m.Expires.String(), m.Finished.String(), m.Receipt.String(), m.Sender, m.Cost.String(),
		})
	})
	if err != nil {
		return err
	}
	return sheet.Flush()
}

// EachMessage streams the messages that match, as of one moment, until visit returns an error.
func (a *App) EachMessage(ctx context.Context, filter outbox.Filter, visit func(Message) error) error {
	if err := a.checkFilter(ctx, filter); err != nil {
		return err
	}
	return a.Store.Each(ctx, filter, func(row *outbox.Row) error { return visit(messageOf(row)) })
}

func (a *App) checkFilter(ctx context.Context, filter outbox.Filter) (err error) {
	if filter.Campaign != "" {
		_, err = a.Campaign(ctx, filter.Campaign)
	}
	return err
}

// Retry queues finished messages again. The filter needs a state, or ids.
func (a *App) Retry(ctx context.Context, filter outbox.Filter) (outbox.Retried, error) {
	if !filter.State.Retryable() && (filter.State != "" || len(filter.IDs) == 0) {
		return outbox.Retried{}, invalid("name the state to retry: failed, unknown, undelivered, expired or cancelled")
	}
	if err := a.checkFilter(ctx, filter); err != nil {
		return outbox.Retried{}, err
	}
	return a.Store.Retry(ctx, filter, a.checker, providerNames(a.Config))
}

func providerNames(cfg *config.Config) (names []string) {
	for _, p := range cfg.Providers {
		names = append(names, p.Name)
	}
	return names
}

// CancelMessage withdraws one message. One that is in flight or finished is ErrInvalid.
func (a *App) CancelMessage(ctx context.Context, id int64) (Message, error) {
	if err := a.settle(ctx); err != nil {
		return Message{}, err
	}
	cancelled, err := a.Store.CancelMessages(ctx, []int64{id})
	if err != nil {
		return Message{}, err
	}
	message, err := a.Message(ctx, id)
	if err == nil && cancelled == 0 && message.State != sms.Cancelled {
		err = invalid("message %d is %s, so it is too late to cancel it", id, message.State)
	}
	return message, err
}

// Forget erases a person's messages and replies, and keeps their opt-out.
func (a *App) Forget(ctx context.Context, typed string) (outbox.Forgotten, error) {
	phone, err := a.Phone(typed)
	if err == nil {
		err = a.settle(ctx)
	}
	if err != nil {
		return outbox.Forgotten{}, err
	}
	return a.Store.Forget(ctx, phone)
}
