package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// Check is the one check of a message, whichever way it came in. Its error is a *sms.Rejection.
func (a *App) Check(draft sms.Draft) (sms.Message, error) { return a.checker.Check(draft) }

// Queue stores checked messages, all or none, and returns their ids. It returns
// outbox.ErrQueueFull when there is no room for those without a priority.
func (a *App) Queue(ctx context.Context, request outbox.Request) ([]int64, error) {
	if request.Refusal != nil {
		return a.Store.Enqueue(ctx, request) // a repeat still gets its first answer
	}
	ordinary, err := a.countOrdinary(ctx, request.Messages)
	if err != nil {
		return nil, err
	}
	if request.Refusal = a.room.reserve(ctx, a, ordinary); request.Refusal != nil && !errors.Is(request.Refusal, outbox.ErrQueueFull) {
		return nil, request.Refusal
	}
	return a.Store.Enqueue(ctx, request)
}

// countOrdinary counts the messages that a full queue keeps out.
func (a *App) countOrdinary(ctx context.Context, messages []sms.Message) (n int, err error) {
	if a.Config.Messages.MaxQueued == 0 {
		return 0, nil
	}
	priorities, err := a.room.campaignPriorities(ctx, a)
	for i := range messages {
		if messages[i].Priority+priorities[messages[i].Campaign] <= 0 {
			n++
		}
	}
	return n, err
}

// Room is how many more ordinary messages the queue takes, or limit if that is fewer.
func (a *App) Room(ctx context.Context, limit int) (int, error) {
	if a.Config.Messages.MaxQueued == 0 {
		return limit, nil
	}
	a.room.mu.Lock()
	defer a.room.mu.Unlock()
	err := a.room.refresh(ctx, a, limit)
	return max(0, min(limit, a.Config.Messages.MaxQueued-a.room.waiting)), err
}

// room enforces max_queued. Counting is slow on a long queue, so it counts now
// and then, and adds what it lets in. Other processes can overshoot by what they add meanwhile.
type room struct {
	mu         sync.Mutex
	waiting    int
	priorities map[string]int
	counted    time.Time
	countTook  time.Duration
}

func (r *room) reserve(ctx context.Context, a *App, n int) error {
	if n == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refresh(ctx, a, n); err != nil {
		return err
	}
	if limit := a.Config.Messages.MaxQueued; r.waiting+n > limit {
		return fmt.Errorf("%w: %d of %d are waiting", outbox.ErrQueueFull, r.waiting, limit)
	}
	r.waiting += n
	return nil
}

func (r *room) campaignPriorities(ctx context.Context, a *App) (map[string]int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.refresh(ctx, a, 0)
	return r.priorities, err
}

// refresh counts again after a second, or sooner if the old figure would refuse n more.
func (r *room) refresh(ctx context.Context, a *App, n int) (err error) {
	limit, age := a.Config.Messages.MaxQueued, time.Since(r.counted)
	if age < max(10*r.countTook, 20*time.Millisecond) || (age < time.Second && r.waiting+n <= limit) {
		return nil
	}
	began := time.Now()
	waiting, priorities, err := a.Store.Load(ctx, limit)
	if err == nil {
		r.waiting, r.priorities, r.counted, r.countTook = waiting, priorities, time.Now(), time.Since(began)
	}
	return err
}
