// Package redislist moves items from a Redis list into the outbox, in order and once each.
//
// Items go from the list into a batch, which stays in Redis under a token. The
// outbox then decides that token once and for all: either every item is queued,
// or the token is void and none ever will be under it. Only after that is the
// batch closed, and a void one's items sorted out. Any daemon may repeat any
// step, so a crash, a lost reply or a failed commit needs only another try.
package redislist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/logs"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

const (
	// The outbox remembers a token for keepFor, so an older batch can no longer be judged by it.
	keepFor    = 7 * 24 * time.Hour
	staleAfter = keepFor - time.Hour

	mostPatience  = 5 * time.Second
	shortestPause = 10 * time.Millisecond
	longestPause  = 500 * time.Millisecond
)

var errStale = errors.New("a daemon took this a week ago and stopped; it may have been queued then, so check before pushing it again")

// decision is what the outbox holds against a token.
type decision string

const (
	queued decision = "queued"
	void   decision = "void"
)

// Run moves items until ctx ends, and waits out any trouble with Redis or the database.
func Run(ctx context.Context, a *app.App, source config.Redis, log zerolog.Logger) {
	log = log.With().Str("list", source.List).Logger()
	trouble := logs.NewTrouble(log, "take messages from Redis")
	list, err := openList(source, min(a.Config.Dispatch.Lease/2, mostPatience))
	if err != nil {
		trouble.Report(err)
		return
	}
	defer list.client.Close()
	m := &mover{app: a, list: list, log: log}

	for pause := shortestPause; ctx.Err() == nil; {
		// A batch in hand is seen through, so that a restart need not wait for it.
		moved, err := m.move(context.WithoutCancel(ctx))
		if err == nil {
			trouble.Report(nil)
			if !moved {
				err = list.await(ctx)
			}
		}
		if err == nil || ctx.Err() != nil {
			pause = shortestPause
			continue
		}
		if !errors.Is(err, errWait) {
			trouble.Report(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		}
	}
}

type mover struct {
	app  *app.App
	list *list
	log  zerolog.Logger

	reached bool      // Redis has answered at least once
	buried  int       // dead letters not yet logged
	warned  time.Time // of dead letters
}

// move deals with one batch, and reports whether there was one.
func (m *mover) move(ctx context.Context) (bool, error) {
	room, err := m.app.Room(ctx, batchItems)
	if err != nil {
		return false, err
	}
	b, err := m.list.take(ctx, room)
	if err != nil {
		return false, err
	}
	m.warnIfForgetful(ctx)
	switch {
	case b == nil && room == 0:
		return false, errWait
	case b == nil:
		return false, nil
	}
	rest, err := m.queue(ctx, b)
	if err != nil {
		return false, err
	}
	closed, err := m.list.close(ctx, b, rest)
	if closed {
		m.warnOfDeadLetters(len(rest.dead))
	}
	return true, err
}

// queue has the batch's token decided, and returns what is left to do with its items.
func (m *mover) queue(ctx context.Context, b *batch) (remainder, error) {
	if b.age > staleAfter {
		return m.cancel(ctx, b, remainder{dead: deadLetters(b.items, errStale)})
	}
	messages, sorted := sift(m.app, b.items)
	if len(sorted.dead) > 0 {
		return m.cancel(ctx, b, sorted)
	}
	err := m.decide(ctx, b, queued, messages)
	limit := m.app.Config.Messages.MaxQueued
	switch {
	case errors.Is(err, outbox.ErrKeyReused): // void already
		return sorted, nil
	case !errors.Is(err, outbox.ErrQueueFull):
		return remainder{}, err
	case len(b.items) > 1:
		half := len(b.items) / 2
		return m.cancel(ctx, b, remainder{kept: b.items[:half], back: b.items[half:]})
	case len(messages) > limit:
		cause := fmt.Errorf("its %d messages will never fit in a queue of %d (max_queued)", len(messages), limit)
		return m.cancel(ctx, b, remainder{dead: deadLetters(b.items, cause)})
	default:
		return remainder{}, errWait
	}
}

// cancel voids the token and returns rest, unless the batch turns out to be queued already.
func (m *mover) cancel(ctx context.Context, b *batch, rest remainder) (remainder, error) {
	err := m.decide(ctx, b, void, nil)
	if errors.Is(err, outbox.ErrKeyReused) {
		return remainder{}, nil
	}
	return rest, err
}

// decide returns outbox.ErrKeyReused if the token was decided the other way.
func (m *mover) decide(ctx context.Context, b *batch, d decision, messages []sms.Message) error {
	// No HTTP header holds a line break, so no Idempotency-Key can be the same.
	_, err := m.app.Queue(ctx, outbox.Request{Messages: messages, Key: "redis\n" + b.token, Digest: string(d), KeepFor: keepFor})
	return err
}

func (m *mover) warnIfForgetful(ctx context.Context) {
	if !m.reached && m.list.forgetful(ctx) {
		m.log.Warn().Msg("Redis has appendonly off: if it crashes, it can lose items or bring back some that were sent")
	}
	m.reached = true
}

// warnOfDeadLetters leaves the reasons out, since they may quote a number.
func (m *mover) warnOfDeadLetters(n int) {
	if m.buried += n; m.buried > 0 && time.Since(m.warned) > 30*time.Second {
		m.log.Warn().Int("items", m.buried).Str("dead_list", m.list.dead).Msg("moved items that cannot be queued to the dead-letter list")
		m.buried, m.warned = 0, time.Now()
	}
}
