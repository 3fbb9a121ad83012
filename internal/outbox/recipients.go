package outbox

import (
	"context"
	"slices"
	"sync/atomic"

	"smsd/internal/sms"
)

// RecentSend is a message that reached, or may have reached, a recipient.
type RecentSend struct {
	Phone    sms.Phone
	Campaign string
	At       sms.Instant // zero while it is in flight
}

// Recipients knows roughly who is on each closed shelf of a recent period, in two
// bytes a message. Without it every shelf is asked about every phone. The zero value knows nothing.
type Recipients struct{ known atomic.Pointer[learned] }

// learned covers the shelves before next.
type learned struct {
	shelves []learnedShelf
	next    int64
}

type learnedShelf struct {
	id     int64
	closed sms.Instant
	phones *bloom
}

func (r *Recipients) load() learned {
	if known := r.known.Load(); known != nil {
		return *known
	}
	return learned{}
}

// LearnRecipients reads the shelves that have closed, and forgets those from
// before since, which must not go back. It is for one goroutine, beside any turn.
func (s *Store) LearnRecipients(ctx context.Context, r *Recipients, since sms.Instant) error {
	known := r.load()
	known.shelves = slices.DeleteFunc(slices.Clone(known.shelves), func(s learnedShelf) bool { return s.closed <= since })
	r.known.Store(new(known))
	return s.read(ctx, func(q *session) {
		closed := collect(q.rows(`SELECT s.id, closed_ms FROM sms_meta STRAIGHT_JOIN sms_shelf s
			WHERE s.id >= ? AND (s.id + 1) * ? <= logged AND closed_ms > ? ORDER BY s.id`, known.next, shelfSize, since),
			func(s *learnedShelf) []any { return []any{&s.id, &s.closed} })
		for _, shelf := range closed {
			var phone string
			shelf.phones = new(bloom)
			q.rows(`SELECT phone FROM sms_log FORCE INDEX (sms_log_phone) WHERE shelf = ?`, shelf.id).
				each([]any{&phone}, func() { shelf.phones.add(probeFor(phone)) })
			if q.err != nil {
				return
			}
			known = learned{append(known.shelves, shelf), shelf.id + 1}
			r.known.Store(new(known))
		}
	})
}

// RecentSends lists all that is in flight, and what the rows' recipients have been sent since the given time.
func (tx *Tx) RecentSends(rows []*Row, since sms.Instant, r *Recipients) (sends []RecentSend) {
	var send RecentSend
	gather := func(query string, args ...any) {
		tx.rows(query, args...).later([]any{&send.Phone, &send.Campaign, &send.At}, func() { sends = append(sends, send) })
	}
	const (
		logged = `SELECT l.phone, campaign, finished_ms FROM `
		counts = ` AND finished_ms > ? AND state IN ('sent', 'delivered', 'undelivered', 'unknown')`
	)
	phones, known := distinct(rows, func(r *Row) sms.Phone { return r.Phone }), r.load()
	if known.next > tx.openShelf() { // a backup has been restored
		known = learned{}
		r.known.Store(nil)
	}
	gather(`SELECT phone, campaign, 0 FROM sms FORCE INDEX (PRIMARY) WHERE id IN (?)`, in(tx.flights().ids()))
	gather(logged+byPhone+` AND s.id >= ? AND s.closed_ms > ?`+counts, encode(phones), known.next, since, since)
	for places := range slices.Chunk(known.placesOf(phones), 10*listLimit) {
		gather(logged+byPlaces+` STRAIGHT_JOIN sms_log l FORCE INDEX (sms_log_phone)
			ON l.shelf = places.shelf AND l.phone = places.phone`+counts, encode(places), since)
	}
	tx.sync()
	return sends
}

// place is a shelf on which a phone may be.
type place struct {
	Shelf int64     `json:"s"`
	Phone sms.Phone `json:"p"`
}

func (l learned) placesOf(phones []sms.Phone) (places []place) {
	probes := mapSlice(phones, probeFor)
	for _, shelf := range l.shelves {
		for i := range probes {
			if shelf.phones.mayHold(&probes[i]) {
				places = append(places, place{shelf.id, phones[i]})
			}
		}
	}
	return places
}

// byPlaces makes a table of a JSON list of places.
const byPlaces = `JSON_TABLE(?, '$[*]' COLUMNS (shelf INT PATH '$.s',
	phone VARCHAR(64) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin PATH '$.p')) places`

// byPhone finds history by a JSON list of phones.
const byPhone = onEachShelf + `sms_log l FORCE INDEX (sms_log_phone) ON l.shelf = s.id WHERE l.phone = texts.value`
