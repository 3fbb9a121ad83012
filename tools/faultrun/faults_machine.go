//go:build linux

package main

import (
	"context"
	"errors"
	"syscall"
	"time"
)

func (r *run) machineFaults() []fault {
	faults := []fault{
		{"kill -9", r.kill},
		{"SIGSTOP past the lease", r.freeze},
		{"SIGTERM", r.terminate},
		{"full disk", r.fillDisk},
		{"database locked past the lease", r.lockDatabase},
	}
	if r.storage.server == nil {
		return faults
	}
	return append(faults,
		fault{"database crash", r.crashDatabase},
		fault{"cut before COMMIT", r.cutCommits(r.storage.proxy.CutBeforeCommit)},
		fault{"cut after COMMIT", r.cutCommits(r.storage.proxy.CutAfterCommit)},
	)
}

// mortal picks any seat but the first.
func (r *run) mortal(s strike) int { return 1 + s.chance%(len(r.fleet)-1) }

func (r *run) kill(ctx context.Context, s strike) error {
	seat := r.mortal(s)
	id, err := r.awaitLease(ctx, r.fleet[seat].Daemon)
	if err != nil {
		return err
	}
	r.fleet[seat].Kill()
	r.locked(func() { r.evidence.kills++ })
	// A COMMIT that it had sent may land after the first look.
	err = errors.Join(r.noteInFlight(ctx, id), r.holdingTurn(ctx, func() error { return r.noteInFlight(ctx, id) }))
	if err != nil {
		return err
	}
	return r.seat(ctx, seat)
}

func (r *run) freeze(ctx context.Context, s strike) error {
	victim := r.fleet[s.chance%len(r.fleet)]
	id, err := r.awaitLease(ctx, victim.Daemon)
	if err != nil {
		return err
	}
	victim.Signal(syscall.SIGSTOP)
	defer victim.Signal(syscall.SIGCONT)
	// Its requests may time out while it is frozen.
	for end := time.Now().Add(lease + 2*s.length); time.Now().Before(end) && err == nil; {
		err = errors.Join(r.noteInFlight(ctx, id), sleep(ctx, 100*time.Millisecond))
	}
	return err
}

func (r *run) terminate(ctx context.Context, s strike) error {
	seat := r.mortal(s)
	if err := r.fleet[seat].Stop(ctx); err != nil {
		return err
	}
	return r.seat(ctx, seat)
}

// fillDisk keeps the disk full until sending stops. A database that has room
// left inside its files may not notice in time.
func (r *run) fillDisk(ctx context.Context, s strike) error {
	const longest, silence = 6 * time.Second, 300 * time.Millisecond
	var writers []int
	if server := r.storage.server; server != nil {
		writers = append(writers, server.PID())
	} else {
		for _, m := range r.fleet {
			writers = append(writers, m.PID())
		}
	}
	if err := retry(ctx, "the disk to fill", func() error { return r.storage.setFull(true, writers) }); err != nil {
		return err
	}
	for end := time.Now().Add(longest); time.Now().Before(end) && ctx.Err() == nil; {
		if sleep(ctx, silence) == nil && time.Since(r.carrier.Stats().Last) > silence {
			break
		}
	}
	if err := errors.Join(sleep(ctx, s.length), r.storage.setFull(false, writers)); err != nil {
		return err
	}
	// A server may give up when it cannot write its log.
	return retry(ctx, "the database to be back", func() error {
		if server := r.storage.server; server != nil && !server.Running() {
			return server.Restart()
		}
		return r.db.PingContext(ctx)
	})
}

func (r *run) lockDatabase(ctx context.Context, s strike) error {
	return r.holdingTurn(ctx, func() error { return sleep(ctx, lease+s.length) })
}

func (r *run) crashDatabase(ctx context.Context, s strike) error {
	r.storage.server.Kill()
	if err := sleep(ctx, s.length); err != nil {
		return err
	}
	return r.storage.server.Restart()
}

// cutCommits cuts several, so that some are sure to be a daemon's.
func (r *run) cutCommits(trap func() <-chan struct{}) func(context.Context, strike) error {
	const commits = 10
	return func(ctx context.Context, s strike) error {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		for range commits {
			select {
			case <-trap():
			case <-ctx.Done():
			}
			if err := sleep(ctx, s.length/commits); err != nil {
				return err
			}
		}
		return nil
	}
}
