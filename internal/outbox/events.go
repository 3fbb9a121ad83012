package outbox

import (
	"context"
	"strconv"
	"time"

	"smsd/internal/sms"
)

type event struct {
	hook    string
	phone   sms.Phone // so that Forget can find it
	payload string
}

type messageEvent struct {
	ID         int64     `json:"id"`
	Ref        string    `json:"ref"`
	Campaign   string    `json:"campaign"`
	Phone      sms.Phone `json:"phone"`
	State      sms.State `json:"state"`
	Provider   string    `json:"provider"`
	ProviderID string    `json:"provider_id"`
	Error      string    `json:"error"`
}

type campaignEvent struct {
	Campaign string              `json:"campaign"`
	Counts   map[sms.State]int64 `json:"counts"`
	Cost     sms.Money           `json:"cost"`
}

type providerEvent struct {
	Provider string `json:"provider"`
	Reason   string `json:"reason,omitempty"`
}

var stateEvents = map[sms.State]sms.EventType{
	sms.Failed: sms.MessageFailed, sms.Unknown: sms.MessageUnknown,
	sms.Delivered: sms.MessageDelivered, sms.Undelivered: sms.MessageUndelivered,
}

// Subscribe names the hooks that each kind of event is stored for.
func (s *Store) Subscribe(hooks map[sms.EventType][]string) { s.hooks.Store(&hooks) }

func (s *Store) subscribers(kind sms.EventType) []string {
	if hooks := s.hooks.Load(); hooks != nil {
		return (*hooks)[kind]
	}
	return nil
}

func (tx *Tx) subscribed(kind sms.EventType) bool { return len(tx.store.subscribers(kind)) > 0 }

// announce stores an event with the change that caused it, once for each hook that subscribes.
func announce[T any](tx *Tx, kind sms.EventType, phone sms.Phone, data T) {
	for _, hook := range tx.store.subscribers(kind) {
		tx.events = append(tx.events, event{hook, phone, encode(struct {
			Type      sms.EventType `json:"type"`
			Timestamp sms.Instant   `json:"timestamp"`
			Data      T             `json:"data"`
		}{kind, tx.Now, data})})
	}
}

func (tx *Tx) announceState(r *Row) {
	if kind := stateEvents[r.State]; tx.subscribed(kind) {
		announce(tx, kind, r.Phone, messageEvent{r.Key.ID, r.Ref, r.Campaign, r.Phone, r.State, r.Provider, r.ProviderID, r.Error})
	}
}

// AnnounceProvider stores a provider.down or provider.back event.
func (tx *Tx) AnnounceProvider(kind sms.EventType, provider, reason string) {
	announce(tx, kind, "", providerEvent{provider, reason})
}

func (tx *Tx) writeEvents() {
	if len(tx.events) == 0 {
		return
	}
	now := func(event) sms.Instant { return tx.Now }
	insert := bulk[event]{into: "INSERT INTO sms_event", fields: []field[event]{
		text("hook", func(e event) string { return e.hook }),
		number("nonce", func(event) int64 { return newNonce() }),
		text("phone", func(e event) sms.Phone { return e.phone }),
		text("payload", func(e event) string { return e.payload }),
		number("created_ms", now),
		number("due_ms", now),
	}}
	insert.write(tx.session, tx.events)
	tx.events = nil
}

// Event is a stored event on its way to one hook.
type Event struct {
	Key      sms.Key // the same on every attempt
	Payload  string  // JSON: type, timestamp and data
	Attempts int     // before this one
	Created  sms.Instant
}

// TakeEvents returns up to limit of a hook's due events, oldest first, and
// keeps them from other daemons for the length of lease.
func (s *Store) TakeEvents(ctx context.Context, hook string, limit int, lease time.Duration) (events []Event, err error) {
	due := func(q *session, limit int) []Event {
		return collect(q.rows(`SELECT id, nonce, payload, attempts, created_ms FROM sms_event FORCE INDEX (sms_event_due)
			WHERE hook = ? AND due_ms <= ? ORDER BY due_ms, id LIMIT `+strconv.Itoa(limit), hook, s.Now().UnixMilli()),
			func(e *Event) []any { return []any{&e.Key.ID, &e.Key.Nonce, &e.Payload, &e.Attempts, &e.Created} })
	}
	if err = s.read(ctx, func(q *session) { events = due(q, 1) }); err != nil || len(events) == 0 {
		return nil, err
	}
	err = s.write(ctx, func(tx *Tx) {
		events = due(tx.session, limit)
		tx.exec(`UPDATE sms_event SET due_ms = ? WHERE id IN (?)`, tx.Now.Add(lease), in(mapSlice(events, func(e Event) int64 { return e.Key.ID })))
	})
	return events, err
}

// SettleEvents deletes the events that are done with, and tries the others again after their delay.
func (s *Store) SettleEvents(ctx context.Context, done []int64, retry map[time.Duration][]int64) error {
	return s.write(ctx, func(tx *Tx) {
		tx.exec(`DELETE FROM sms_event WHERE id IN (?)`, in(done))
		for delay, ids := range retry {
			tx.exec(`UPDATE sms_event SET attempts = attempts + 1, due_ms = ? WHERE id IN (?)`, tx.Now.Add(delay), in(ids))
		}
	})
}
