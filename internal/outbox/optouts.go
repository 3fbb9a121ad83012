package outbox

import (
	"context"
	"slices"

	"smsd/internal/sms"
)

// OptOutSource says how a number came to be listed.
type OptOutSource string

// The sources. A person's START undoes only the first.
const (
	ByReply    OptOutSource = "reply"
	ByProvider OptOutSource = "provider"
	ByOperator OptOutSource = "operator"
)

// OptOut is an entry of the opt-out list.
type OptOut struct {
	Phone   sms.Phone    `json:"phone"`
	Source  OptOutSource `json:"source"`
	Created sms.Instant  `json:"created_at"`
}

func listed(q *session, phones []sms.Phone) map[sms.Phone]bool {
	found := map[sms.Phone]bool{}
	for _, phone := range column[sms.Phone](q.rows(`SELECT phone FROM sms_optout WHERE phone IN (?)`, in(phones))) {
		found[phone] = true
	}
	return found
}

// OptOut lists numbers, and returns how many are new.
func (tx *Tx) OptOut(source OptOutSource, phones ...sms.Phone) int {
	known := listed(tx.session, phones)
	if source == ByOperator && len(known) > 0 {
		tx.exec(`UPDATE sms_optout SET source = ? WHERE phone IN (?)`, source, in(phones))
	}
	var added []sms.Phone
	for _, phone := range phones {
		if !known[phone] {
			known[phone], added = true, append(added, phone)
			announce(tx, sms.OptOutAdded, "", OptOut{phone, source, tx.Now})
		}
	}
	insert := bulk[sms.Phone]{into: "INSERT INTO sms_optout", fields: []field[sms.Phone]{
		text("phone", func(p sms.Phone) sms.Phone { return p }),
		text("source", func(sms.Phone) OptOutSource { return source }),
		number("created_ms", func(sms.Phone) sms.Instant { return tx.Now }),
	}}
	insert.write(tx.session, added)
	return len(added)
}

// AddOptOuts lists numbers on an operator's word, and returns how many are new.
func (s *Store) AddOptOuts(ctx context.Context, phones []sms.Phone) (added int, err error) {
	for chunk := range slices.Chunk(slices.Sorted(slices.Values(phones)), 5*step) {
		n := 0
		if err = s.write(ctx, func(tx *Tx) { n = tx.OptOut(ByOperator, chunk...) }); err != nil {
			break
		}
		added += n
	}
	return added, err
}

// RemoveOptOuts takes numbers off the list, and returns how many were on it.
func (s *Store) RemoveOptOuts(ctx context.Context, phones []sms.Phone) (removed int, err error) {
	err = s.write(ctx, func(tx *Tx) { removed = int(tx.matched(`DELETE FROM sms_optout WHERE phone IN (?)`, in(phones))) })
	return removed, err
}

// OptedOut says which of the numbers are listed.
func (s *Store) OptedOut(ctx context.Context, phones []sms.Phone) (found map[sms.Phone]bool, err error) {
	err = s.read(ctx, func(q *session) {
		if q.rows(`SELECT 1 FROM sms_optout LIMIT 1`).into(new(int)) {
			found = listed(q, phones)
		}
	})
	return found, err
}

// OptOuts returns a page of the list, in order of number, starting after the given one.
func (s *Store) OptOuts(ctx context.Context, after sms.Phone, limit int) (page []OptOut, err error) {
	err = s.read(ctx, func(q *session) {
		page = collect(q.rows(`SELECT phone, source, created_ms FROM sms_optout WHERE phone > ? ORDER BY phone LIMIT ?`, after, limit),
			func(o *OptOut) []any { return []any{&o.Phone, &o.Source, &o.Created} })
	})
	return page, err
}
