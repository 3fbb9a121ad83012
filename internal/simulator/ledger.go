package simulator

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// Stats are the carrier's own counts.
type Stats struct {
	Arrivals      int            `json:"arrivals"`       // requests, however they were answered
	Segments      int            `json:"segments"`       // in those requests
	Received      int            `json:"received"`       // arrivals that reached a phone, duplicates included
	Duplicates    int            `json:"duplicates"`     // times that a number got a text it had already
	FullestSecond int            `json:"fullest_second"` // the most segments to arrive in any one second
	Answers       map[Answer]int `json:"answers"`
	Receipts      int            `json:"receipts"` // acknowledged by the sender, repeats included
	Replies       int            `json:"replies"`  // acknowledged by the sender
	Binds         int            `json:"binds"`    // SMPP binds that succeeded
	First         time.Time      `json:"first,omitzero"`
	Last          time.Time      `json:"last,omitzero"`
}

// verdict is everything that was decided about one message.
type verdict struct {
	answer      Answer
	id          messageID
	received    bool
	undelivered bool
	stops       bool
}

// ledger decides each message's fate and keeps the counts and the record.
type ledger struct {
	start     time.Time
	countOnly bool
	hashSeed  maphash.Seed

	mu       sync.Mutex
	dice     *rand.Rand
	stats    Stats
	record   record
	arriving slidingSecond
	admitted slidingSecond
	texts    map[uint64]struct{} // hashes of what people have got
	keys     map[string]messageID
	waiters  []*waiter
}

type waiter struct {
	reached func(Stats) bool
	done    chan struct{}
}

func newLedger(seed uint64, countOnly bool) *ledger {
	return &ledger{
		start:     time.Now(),
		countOnly: countOnly,
		hashSeed:  maphash.MakeSeed(),
		dice:      rand.New(rand.NewPCG(seed, seed)),
		stats:     Stats{Answers: map[Answer]int{}},
		texts:     map[uint64]struct{}{},
		keys:      map[string]messageID{},
	}
}

func (l *ledger) admit(m *Message, b *Behaviour) verdict {
	var v verdict
	if b.Decide != nil {
		v.answer = b.Decide(*m)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	at := time.Since(l.start)
	if v.answer == Usual {
		// An idle carrier takes any one message, even one longer than its rate.
		busy := l.admitted.total(at)
		v.answer = b.answer(b.Rate > 0 && busy > 0 && busy+m.Segments > b.Rate, l.dice.Float64())
	}
	if v.answer.goesOut() {
		l.admitted.add(at, m.Segments)
		l.transmit(m, b, &v)
	}

	l.stats.Arrivals++
	l.stats.Segments += m.Segments
	l.stats.Answers[v.answer]++
	l.stats.FullestSecond = max(l.stats.FullestSecond, l.arriving.add(at, m.Segments))
	l.stats.Last = l.start.Add(at)
	if l.stats.Arrivals == 1 {
		l.stats.First = l.stats.Last
	}
	if !l.countOnly {
		l.record.add(m, at, &v)
	}
	l.wake()
	return v
}

// transmit puts a message on the person's phone, unless its key shows that it is there already.
func (l *ledger) transmit(m *Message, b *Behaviour, v *verdict) {
	keyed := b.Idempotent && m.IdempotencyKey != ""
	if keyed {
		if v.id = l.keys[m.IdempotencyKey]; v.id != 0 {
			return
		}
	}
	// Ids ignore the seed, so that a restarted carrier does not issue them again.
	// The set bit rules out a leading zero, which a sender might trim.
	v.id = messageID(rand.Uint64() | 1<<60)
	if keyed {
		l.keys[m.IdempotencyKey] = v.id
	}
	v.received = true
	v.undelivered = l.dice.Float64() < b.Undelivered
	v.stops = l.dice.Float64() < b.Stops && m.Part == m.Parts

	type text struct {
		to, text        string
		part, reference int
	}
	l.texts[maphash.Comparable(l.hashSeed, text{m.To, m.Text, m.Part, m.Reference})] = struct{}{}
	l.stats.Received++
	l.stats.Duplicates = l.stats.Received - len(l.texts)
}

// count changes the stats outside an arrival.
func (l *ledger) count(change func(*Stats)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.stats)
	l.wake()
}

func (l *ledger) wake() {
	l.waiters = slices.DeleteFunc(l.waiters, func(w *waiter) bool {
		reached := w.reached(l.stats)
		if reached {
			close(w.done)
		}
		return reached
	})
}

// Stats returns the counts so far.
func (l *ledger) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := l.stats
	stats.Answers = maps.Clone(stats.Answers)
	return stats
}

// Arrivals returns every request so far, oldest first.
func (l *ledger) Arrivals() []Arrival {
	l.mu.Lock()
	blocks := slices.Clone(l.record.blocks)
	l.mu.Unlock()

	var arrivals []Arrival
	for _, block := range blocks {
		arrivals = unpack(arrivals, block, l.start)
	}
	return arrivals
}

// Wait returns once n requests have arrived in all, answered or not.
func (l *ledger) Wait(ctx context.Context, n int) error {
	return l.WaitUntil(ctx, func(s Stats) bool { return s.Arrivals >= n })
}

// WaitUntil returns once the counts satisfy reached. That runs after every
// change, with the carrier locked, so it must be quick and not call the carrier.
func (l *ledger) WaitUntil(ctx context.Context, reached func(Stats) bool) error {
	w := &waiter{reached: reached, done: make(chan struct{})}
	l.mu.Lock()
	l.waiters = append(l.waiters, w)
	l.wake()
	l.mu.Unlock()

	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiters = slices.DeleteFunc(l.waiters, func(other *waiter) bool { return other == w })
		return fmt.Errorf("waiting at the carrier, after %d arrivals %v: %w", l.stats.Arrivals, l.stats.Answers, ctx.Err())
	}
}
