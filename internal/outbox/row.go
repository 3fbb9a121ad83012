package outbox

import (
	"math/rand/v2"
	"strings"
	"time"

	"smsd/internal/sms"
)

// Row is a stored message, from sms or sms_log.
type Row struct {
	sms.LaneKey
	Key      sms.Key
	State    sms.State
	Phone    sms.Phone
	Content  string
	Ref      string
	Timezone string
	Segments int
	Attempts int

	Created  sms.Instant
	Start    sms.Instant // when it first fell due
	Due      sms.Instant
	Expires  sms.Instant
	Failed   sms.Instant // its previous failure
	Finished sms.Instant
	Receipt  sms.Instant

	Provider   string
	ProviderID string
	Parts      Parts
	Doubt      bool // it may have gone out, wholly or in part
	Error      string
	Cost       sms.Money // of the send in hand, or of the one that finished it
	Claim      int64
	OptedOut   bool

	fingerprint int64
	lane        int64
	moved       bool   // it is no longer in sms
	sendAt      string // as a plain INSERT wrote them
	expiresAt   string
}

// Parts is a list of provider ids, in its stored form.
type Parts string

// PartsOf stores ids.
func PartsOf(ids []string) Parts {
	return Parts(strings.Join(mapSlice(ids, func(id string) string { return clip(id, idLength) }), "\n"))
}

// IDs gives the list back.
func (p Parts) IDs() []string {
	if p == "" {
		return nil
	}
	return strings.Split(string(p), "\n")
}

// Lengths of the columns that hold outside text.
const (
	idLength     = 128
	reasonLength = 120
	errorLength  = 600
)

// Explain records why an attempt did not go, or clears that.
func (r *Row) Explain(reason, detail string) {
	r.Reason = clip(reason, reasonLength)
	if r.Error = r.Reason; detail != "" {
		r.Error = clip(reason+": "+detail, errorLength)
	}
}

// Position is the row's place in its lane.
func (r *Row) Position() sms.Position { return sms.Position{Due: r.Due, ID: r.Key.ID} }

func rowID(r *Row) int64 { return r.Key.ID }

func newNonce() int64 { return rand.Int64N(1<<63-1) + 1 }

// take fills the row from a checked message, leaving its history alone.
func (r *Row) take(m *sms.Message) {
	r.Campaign, r.Priority, r.Sender = m.Campaign, m.Priority, m.Sender
	r.Country, r.Zones, r.Template = m.Country, m.Zones, m.Template
	r.Phone, r.Content, r.Ref, r.Timezone, r.Segments = m.Phone, m.Content, m.Ref, m.Timezone, m.Segments
}

// admit fills a new row, created at the given time.
func (r *Row) admit(m *sms.Message, created sms.Instant) {
	r.take(m)
	r.Key.Nonce, r.Created = newNonce(), created
	r.Start, r.Expires = max(created, sms.InstantOf(m.SendAt)), sms.InstantOf(m.ExpiresAt)
	r.Due = r.Start
}

func (r *Row) draft() sms.Draft {
	return sms.Draft{
		Phone: string(r.Phone), Content: r.Content, Campaign: r.Campaign, Priority: r.Priority,
		Sender: r.Sender, Ref: r.Ref, Timezone: r.Timezone,
	}
}

// checkedColumns are what the loop needs of a row whose lane it knows.
const checkedColumns = `id, nonce, sms.phone, content, COALESCE(ref, ''), COALESCE(timezone, ''), segments, attempts,
	start_ms, due_ms, expires_ms, failed_ms, fingerprint, doubt, COALESCE(parts, '')`

func (r *Row) checkedFields() []any {
	return []any{
		&r.Key.ID, &r.Key.Nonce, (*string)(&r.Phone), &r.Content, &r.Ref, &r.Timezone, &r.Segments, &r.Attempts,
		(*int64)(&r.Start), (*int64)(&r.Due), (*int64)(&r.Expires), (*int64)(&r.Failed), &r.fingerprint, &r.Doubt, (*string)(&r.Parts),
	}
}

const createdMillis = `COALESCE(NULLIF(created_ms, 0), CAST(UNIX_TIMESTAMP(created_at) * 1000 AS SIGNED))`

// waitingColumns are all of a row of sms, checked or not.
const waitingColumns = checkedColumns + `, lane, COALESCE(campaign, ''), priority, COALESCE(sender, ''),
	` + createdMillis + `, COALESCE(send_at, ''), COALESCE(expires_at, ''), provider, error, claim`

func (r *Row) waitingFields() []any {
	return append(r.checkedFields(), &r.lane, &r.Campaign, &r.Priority, &r.Sender,
		(*int64)(&r.Created), &r.sendAt, &r.expiresAt, &r.Provider, &r.Error, &r.Claim)
}

const loggedColumns = `l.id, nonce, state, campaign, l.phone, content, provider, l.provider_id, priority, sender, ref, timezone,
	attempts, segments, cost, reason, error, import_id, fingerprint, doubt, COALESCE(parts, ''), claim,
	created_ms, start_ms, expires_ms, finished_ms, receipt_ms`

func (r *Row) loggedFields() []any {
	return []any{
		&r.Key.ID, &r.Key.Nonce, (*string)(&r.State), &r.Campaign, (*string)(&r.Phone), &r.Content, &r.Provider, &r.ProviderID,
		&r.Priority, &r.Sender, &r.Ref, &r.Timezone, &r.Attempts, &r.Segments, (*int64)(&r.Cost), &r.Reason, &r.Error,
		&r.Import, &r.fingerprint, &r.Doubt, (*string)(&r.Parts), &r.Claim,
		(*int64)(&r.Created), (*int64)(&r.Start), (*int64)(&r.Expires), (*int64)(&r.Finished), (*int64)(&r.Receipt),
	}
}

func pointers(rows []Row) []*Row {
	each := make([]*Row, len(rows))
	for i := range rows {
		each[i] = &rows[i]
	}
	return each
}

// logged reads rows of sms_log, which the clause must call l.
func (q *session) logged(from string, args ...any) []*Row {
	return pointers(collect(q.rows(`SELECT `+loggedColumns+` FROM `+from, args...), (*Row).loggedFields))
}

// waiting reads rows of sms with their lanes' keys, less those of an import that is not ready.
func (q *session) waiting(from string, args ...any) []*Row {
	rows := pointers(collect(q.rows(`SELECT `+waitingColumns+` FROM `+from, args...), (*Row).waitingFields))
	lanes := q.lanesOf(rows)
	visible := rows[:0]
	for _, row := range rows {
		if lane, checked := lanes[row.lane]; checked {
			if lane.hidden {
				continue
			}
			row.LaneKey = lane.LaneKey
		}
		q.flights().mark(row)
		visible = append(visible, row)
	}
	return visible
}

func timestamp(i sms.Instant) string {
	if i == 0 {
		return ""
	}
	return i.Time().UTC().Format(time.DateTime + ".000")
}

// Columns that sms and sms_log share.
var commonFields = []field[*Row]{
	number("id", rowID),
	number("nonce", func(r *Row) int64 { return r.Key.Nonce }),
	text("phone", func(r *Row) sms.Phone { return r.Phone }).always(),
	text("content", func(r *Row) string { return r.Content }).always(),
	text("campaign", func(r *Row) string { return r.Campaign }),
	number("priority", func(r *Row) int { return r.Priority }),
	text("sender", func(r *Row) string { return r.Sender }),
	text("ref", func(r *Row) string { return r.Ref }),
	text("timezone", func(r *Row) string { return r.Timezone }),
	numberOr("segments", 1, func(r *Row) int { return r.Segments }),
	number("created_ms", func(r *Row) sms.Instant { return r.Created }),
	number("start_ms", func(r *Row) sms.Instant { return r.Start }),
	number("expires_ms", func(r *Row) sms.Instant { return r.Expires }),
	number("fingerprint", func(r *Row) int64 { return r.fingerprint }),
	flag("doubt", func(r *Row) bool { return r.Doubt }),
	text("parts", func(r *Row) Parts { return r.Parts }).orNull(),
	text("provider", func(r *Row) string { return r.Provider }),
	text("error", func(r *Row) string { return r.Error }),
	number("claim", func(r *Row) int64 { return r.Claim }),
}

var queueFields = append([]field[*Row]{
	number("lane", func(r *Row) int64 { return r.lane }),
	number("attempts", func(r *Row) int { return r.Attempts }),
	number("due_ms", func(r *Row) sms.Instant { return r.Due }),
	number("failed_ms", func(r *Row) sms.Instant { return r.Failed }),
	text("send_at", func(r *Row) string {
		if r.Start == r.Created {
			return ""
		}
		return timestamp(r.Start)
	}).orNull(),
	text("expires_at", func(r *Row) string { return timestamp(r.Expires) }).orNull(),
}, commonFields...)

var (
	insertRows  = bulk[*Row]{into: "INSERT INTO sms", fields: queueFields}
	replaceRows = bulk[*Row]{into: "INSERT INTO sms", fields: queueFields, onConflict: replacing(
		"phone", "campaign", "lane", "nonce", "segments", "attempts", "created_ms", "start_ms", "due_ms", "expires_ms",
		"failed_ms", "doubt", "parts", "provider", "error", "claim")}
)

func logRows(shelf int64) *bulk[*Row] {
	return &bulk[*Row]{into: "INSERT INTO sms_log", fields: append([]field[*Row]{
		number("shelf", func(*Row) int64 { return shelf }),
		textOr("state", sms.Sent, func(r *Row) sms.State { return r.State }),
		numberOr("attempts", 1, func(r *Row) int { return r.Attempts }),
		text("provider_id", func(r *Row) string { return r.ProviderID }),
		text("reason", func(r *Row) string { return r.Reason }),
		number("cost", func(r *Row) sms.Money { return r.Cost }),
		number("import_id", func(r *Row) int64 { return r.Import }),
		number("finished_ms", func(r *Row) sms.Instant { return r.Finished }),
		number("receipt_ms", func(r *Row) sms.Instant { return r.Receipt }),
	}, commonFields...)}
}
