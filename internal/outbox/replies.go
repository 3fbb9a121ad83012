package outbox

import (
	"cmp"
	"context"
	"math"

	"smsd/internal/sms"
)

// Reply is a stored text from a person.
type Reply struct {
	ID       int64       `json:"id"`
	Provider string      `json:"provider"`
	From     sms.Phone   `json:"from"`
	To       string      `json:"to"`
	Text     string      `json:"text"`
	Intent   sms.Intent  `json:"intent"`
	Received sms.Instant `json:"received_at"`
}

type arrival struct {
	provider string
	receipts []sms.Receipt
	replies  []sms.Reply
	keywords sms.Keywords
}

// Receive stores receipts and replies, and acts on them. Concurrent calls share commits.
func (s *Store) Receive(ctx context.Context, provider string, receipts []sms.Receipt, replies []sms.Reply, keywords sms.Keywords) error {
	if err := ctx.Err(); err != nil || len(receipts)+len(replies) == 0 {
		return err
	}
	return s.inbound.submit(&arrival{provider, receipts, replies, keywords}, len(receipts)+len(replies))
}

func (s *Store) commitArrivals(arrivals []*arrival) error {
	return s.write(context.Background(), func(tx *Tx) {
		var receipts []*receipt
		for _, a := range arrivals {
			for _, r := range a.receipts {
				r.ProviderID, r.Reason = clip(r.ProviderID, idLength), clip(r.Reason, reasonLength)
				receipts = append(receipts, &receipt{Receipt: r, provider: a.provider, arrived: tx.Now})
			}
			for _, reply := range a.replies {
				tx.storeReply(a.provider, reply, a.keywords.Intent(reply.From, reply.Text))
			}
		}
		tx.applyReceipts(receipts, tx.openShelf()-recentShelves)
	})
}

func (tx *Tx) storeReply(provider string, r sms.Reply, intent sms.Intent) {
	const textLength = 10_000
	id := clip(r.ProviderID, idLength)
	reply := Reply{0, provider, sms.Phone(clip(string(r.From), 64)), clip(r.To, 64), clip(r.Text, textLength), intent, tx.Now}
	if id != "" && tx.rows(`SELECT 1 FROM sms_reply WHERE phone = ? AND provider = ? AND provider_id = ? AND content = ?`,
		reply.From, provider, id, reply.Text).into(new(int)) {
		return
	}
	tx.exec(`INSERT INTO sms_reply (provider, provider_id, phone, recipient, content, intent, received_ms) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		provider, id, reply.From, reply.To, reply.Text, intent, tx.Now)
	tx.rows(`SELECT MAX(id) FROM sms_reply`).into(&reply.ID)
	announce(tx, sms.ReplyReceived, reply.From, reply)
	switch intent {
	case sms.IntentStop:
		tx.OptOut(ByReply, reply.From)
	case sms.IntentStart:
		tx.exec(`DELETE FROM sms_optout WHERE phone = ? AND source = ?`, reply.From, ByReply)
	case sms.IntentNone:
	}
}

// Replies returns a page of replies, newest first: those before an id (zero for the first page), from one number if it is given.
func (s *Store) Replies(ctx context.Context, from sms.Phone, before int64, limit int) (page []Reply, err error) {
	where, args := `id < ?`, []any{cmp.Or(before, math.MaxInt64)}
	if from != "" {
		where, args = where+` AND phone = ?`, append(args, from)
	}
	err = s.read(ctx, func(q *session) {
		page = collect(q.rows(`SELECT id, provider, phone, recipient, content, intent, received_ms FROM sms_reply
			WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, limit)...),
			func(r *Reply) []any {
				return []any{&r.ID, &r.Provider, &r.From, &r.To, &r.Text, &r.Intent, &r.Received}
			})
	})
	return page, err
}
