package outbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"smsd/internal/sms"
)

// Errors of Enqueue.
var (
	ErrQueueFull = errors.New("busy: the queue is full (max_queued)")
	ErrKeyReused = errors.New("this idempotency key was used before, for different messages")
)

// Request is a set of messages to queue together.
type Request struct {
	Messages []sms.Message
	// Key, if set, makes a repeat within KeepFor return the first answer.
	// Digest stands for the messages, and must be the same each time.
	Key, Digest string
	KeepFor     time.Duration
	// Refusal is returned instead of queueing, unless the request is a repeat.
	Refusal error
}

type request struct {
	Request
	name   string
	rows   []*Row
	first  *request // an earlier request with the same key
	stored []int64  // the ids, if the request was read back
	result error
}

// Enqueue stores messages and returns their ids once they are committed. Concurrent calls share commits.
func (s *Store) Enqueue(ctx context.Context, r Request) ([]int64, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pending := &request{Request: r}
	if r.Key != "" {
		sum := sha256.Sum256([]byte(r.Key))
		pending.name = hex.EncodeToString(sum[:])
	} else if r.Refusal != nil {
		return nil, r.Refusal
	}
	if err := s.requests.submit(pending, len(r.Messages)); err != nil {
		return nil, err
	}
	if pending.first != nil {
		return pending.first.ids(), nil
	}
	return pending.ids(), pending.result
}

func (r *request) ids() []int64 {
	if r.rows == nil {
		return r.stored
	}
	return mapSlice(r.rows, rowID)
}

func (s *Store) commitRequests(requests []*request) error {
	return s.write(context.Background(), func(tx *Tx) {
		tx.wantIDs = true
		answered := tx.answered(requests)
		var keyed []*request
		for _, r := range requests {
			r.rows, r.first, r.result = nil, nil, nil
			switch first := answered[r.name]; {
			case first != nil && first.Digest == r.Digest:
				r.first = first
			case first != nil:
				r.result = ErrKeyReused
			case r.Refusal != nil:
				r.result = r.Refusal
			default:
				r.rows = tx.add(r.Messages)
				if r.name != "" {
					answered[r.name], keyed = r, append(keyed, r)
				}
			}
		}
		for _, row := range tx.withCampaigns(tx.added) {
			row.Epoch = int64(tx.Campaign(row.Campaign).Cancelled)
		}
		tx.flush()
		tx.keepAnswers(keyed)
	})
}

func (tx *Tx) add(messages []sms.Message) []*Row {
	rows := pointers(make([]Row, len(messages)))
	for i, row := range rows {
		row.admit(&messages[i], tx.Now)
	}
	tx.added = append(tx.added, rows...)
	return rows
}

func (tx *Tx) answered(requests []*request) map[string]*request {
	var names []string
	for _, r := range requests {
		if r.name != "" {
			names = append(names, r.name)
		}
	}
	answered := map[string]*request{}
	var name, digest string
	var ids []byte
	tx.rows(`SELECT name, digest, ids FROM sms_request WHERE name IN (?)`, in(names)).each([]any{&name, &digest, &ids}, func() {
		answered[name] = &request{Request: Request{Digest: digest}}
		tx.fail(json.Unmarshal(ids, &answered[name].stored))
	})
	return answered
}

func (tx *Tx) keepAnswers(requests []*request) {
	if len(requests) == 0 {
		return
	}
	tx.sync() // for the ids
	insert := bulk[*request]{into: "INSERT INTO sms_request", fields: []field[*request]{
		text("name", func(r *request) string { return r.name }),
		text("digest", func(r *request) string { return r.Digest }),
		text("ids", func(r *request) string { return encode(r.ids()) }),
		number("keep_ms", func(r *request) sms.Instant { return tx.Now.Add(r.KeepFor) }),
	}}
	insert.write(tx.session, requests)
}

// Load counts unfinished messages, but no further than limit, and lists the campaigns that have a priority.
func (s *Store) Load(ctx context.Context, limit int) (waiting int, priorities map[string]int, err error) {
	priorities = map[string]int{}
	err = s.read(ctx, func(q *session) {
		q.rows(`SELECT COUNT(*) FROM (SELECT 1 FROM sms FORCE INDEX (sms_order) LIMIT ?) counted`, limit).into(&waiting)
		for _, campaign := range q.campaigns(`priority <> 0`) {
			priorities[campaign.Name] = campaign.Priority
		}
	})
	return waiting, priorities, err
}
