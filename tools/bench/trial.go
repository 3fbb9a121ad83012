package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"smsd/internal/testenv"
)

const patience = 20 * time.Minute

// trial is one run of one case on one database. As in a test, the first
// failure ends it, and what it started is cleaned up.
type trial struct {
	benchCase
	session *session
	backend *backend

	ctx      context.Context
	abort    context.CancelCauseFunc
	dir      string
	cleanups []func()
	figures  []figure

	senders    []int         // ids of the processes whose CPU is the sender's
	commandCPU time.Duration // of the timed commands that have ended
}

type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func expect(what string, got, want int) {
	if got != want {
		must(fmt.Errorf("%s: %d, and should be %d", what, got, want))
	}
}

func (t *trial) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	t.ctx, t.abort = context.WithCancelCause(ctx)
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case failure:
			if err = thrown.error; t.ctx.Err() != nil {
				err = fmt.Errorf("%w: %w", err, context.Cause(t.ctx))
			}
		default:
			panic(thrown)
		}
		for _, cleanup := range slices.Backward(t.cleanups) {
			cleanup()
		}
		runtime.GC() // so that the next trial's carrier does not pay for this one
	}()
	t.dir = get(os.MkdirTemp(t.session.dir, t.slug()+"-"))
	if !t.session.keep {
		t.cleanup(func() { os.RemoveAll(t.dir) })
	}
	t.measure(t)
	return nil
}

func (t *trial) title() string { return strings.TrimSpace(t.name + " " + string(t.backend.engine)) }

func (t *trial) slug() string { return strings.NewReplacer("/", "-", " ", "-").Replace(t.title()) }

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

// scaled applies -scale to a size, down to the least that the case can work with.
func (t *trial) scaled(size, least int) int { return max(least, int(float64(size)*t.session.scale)) }

func (t *trial) report(f figure) { t.figures = append(t.figures, f) }

func (t *trial) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.ctx.Done():
		must(t.ctx.Err())
	}
}

func (t *trial) await(done func() bool) {
	for !done() {
		t.sleep(20 * time.Millisecond)
	}
}

func (t *trial) awaitListener(address string) {
	t.await(func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// supervise kills a process with the trial, and ends the trial if the process dies first.
func (t *trial) supervise(p *testenv.Process, explain func() error) {
	t.cleanup(p.Kill)
	go func() {
		<-p.Exited()
		if err := explain(); err != nil {
			t.abort(err)
		}
	}()
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
