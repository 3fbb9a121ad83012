package outbox

import "sync"

// batcher lets concurrent callers share a commit, with no timer: whatever
// gathers during one commit goes into the next.
type batcher[T any] struct {
	commit func([]T) error

	mu      sync.Mutex
	waiting []*batch[T]
	running bool
}

type batch[T any] struct {
	items []T
	size  int
	done  chan struct{}
	err   error
}

// batchSize keeps a shared transaction short.
const batchSize = 2000

// submit returns once item, which stands for size rows, has been committed.
func (b *batcher[T]) submit(item T, size int) error {
	b.mu.Lock()
	if len(b.waiting) == 0 || b.waiting[len(b.waiting)-1].size >= batchSize {
		b.waiting = append(b.waiting, &batch[T]{done: make(chan struct{})})
	}
	joined := b.waiting[len(b.waiting)-1]
	joined.items, joined.size = append(joined.items, item), joined.size+size
	if !b.running {
		b.running = true
		go b.run()
	}
	b.mu.Unlock()
	<-joined.done
	return joined.err
}

func (b *batcher[T]) run() {
	for next := b.take(); next != nil; next = b.take() {
		next.err = b.commit(next.items)
		close(next.done)
	}
}

func (b *batcher[T]) take() *batch[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running = len(b.waiting) > 0; !b.running {
		return nil
	}
	next := b.waiting[0]
	b.waiting = b.waiting[1:]
	return next
}
