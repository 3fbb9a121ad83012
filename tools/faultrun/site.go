//go:build linux

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

const (
	providerName = "carrier"
	token        = "faultrun-0123456789abcdef"
	// patience is for anything that should happen, on however busy a machine.
	patience = 3 * time.Minute
)

// site is one database, one carrier, and the daemons between them.
type site struct {
	binary, dir string
	carrier     *simulator.Carrier
	db          *sql.DB
	cli         *rig.Smsd
	config      rig.Config // for the daemons started from now on
	daemons     []*rig.Daemon
}

func newSite(ctx context.Context, binary, dir, url string, options simulator.Options) (_ *site, err error) {
	s := &site{binary: binary, dir: dir}
	if s.db, err = testenv.Open(url); err != nil {
		return nil, err
	}
	if s.carrier, err = simulator.Start(options); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.config = rig.Config{
		Database: rig.Database{URL: url},
		Dispatch: rig.Dispatch{Backoff: "100ms", MaxBackoff: "2s"},
		Log:      rig.Log{Level: "warn"},
		Providers: []rig.Provider{{
			Name: providerName, Type: "http", URL: s.carrier.URL(), Rate: "unlimited", Cooldown: "500ms", CallbackToken: token,
		}},
	}
	if s.cli, err = s.smsd("cli"); err == nil {
		_, err = s.cli.Run(ctx, "migrate")
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) close() {
	for _, d := range s.daemons {
		d.Kill()
	}
	s.carrier.Close()
	s.db.Close()
}

func (s *site) provider() *rig.Provider { return &s.config.Providers[0] }

func (s *site) smsd(name string) (*rig.Smsd, error) { return rig.New(s.binary, s.dir, name, s.config) }

// start runs a command in the background, under the settings as they are now.
func (s *site) start(env []string, args ...string) (*rig.Daemon, error) {
	smsd, err := s.smsd(fmt.Sprint("daemon", len(s.daemons)))
	if err != nil {
		return nil, err
	}
	smsd.Env = env
	d, err := smsd.Start(args...)
	if err == nil {
		s.daemons = append(s.daemons, d)
	}
	return d, err
}

// join starts a daemon, and waits until it holds a lease.
func (s *site) join(ctx context.Context, env []string, flags ...string) (*rig.Daemon, error) {
	d, err := s.start(env, append([]string{"run"}, flags...)...)
	if err != nil {
		return nil, err
	}
	_, err = s.awaitLease(ctx, d)
	return d, err
}

func (s *site) writeList(first, count int) (string, error) {
	path := filepath.Join(s.dir, fmt.Sprintf("list%d.csv", first))
	return path, rig.WriteList(path, first, count)
}

// importList queues the messages of count people. After an error it is safe to call again.
func (s *site) importList(ctx context.Context, first, count int, flags ...string) error {
	path, err := s.writeList(first, count)
	if err != nil {
		return err
	}
	defer os.Remove(path)
	_, err = s.cli.Run(ctx, append([]string{"import", path}, flags...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 {
		return nil // repeats: an earlier try was stored after all
	}
	return err
}

func (s *site) awaitReceived(ctx context.Context, n int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.carrier.WaitUntil(ctx, func(stats simulator.Stats) bool { return stats.Received >= n })
}

// awaitFinished waits for every message to finish. A daemon whose lease has
// lapsed may yet put some back in the queue, and does so as it renews.
func (s *site) awaitFinished(ctx context.Context) error {
	err := s.awaitEmpty(ctx)
	for _, d := range s.daemons {
		if err == nil && d.Running() {
			_, err = s.awaitLease(ctx, d)
		}
	}
	if err != nil {
		return err
	}
	return s.awaitEmpty(ctx)
}

// awaitEmpty waits for as long as the carrier hears something.
func (s *site) awaitEmpty(ctx context.Context) error {
	for {
		before := s.carrier.Stats().Arrivals
		err := s.awaitNoRow(ctx, "the queue to empty", `SELECT 1 FROM sms LIMIT 1`)
		if err == nil || ctx.Err() != nil || s.carrier.Stats().Arrivals == before {
			return err
		}
	}
}

func (s *site) awaitNoRow(ctx context.Context, what, query string, args ...any) error {
	return retry(ctx, what, func() error {
		switch err := s.db.QueryRowContext(ctx, query, args...).Scan(new(int)); {
		case errors.Is(err, sql.ErrNoRows):
			return nil
		case err == nil:
			return errNotYet
		default:
			return err
		}
	})
}

var errNotYet = errors.New("it did not happen")

// retry calls try until it succeeds, or patience runs out.
func retry(ctx context.Context, what string, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try()
		if err == nil {
			return nil
		}
		if sleep(ctx, 50*time.Millisecond) != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// collect scans each row of a query into the fields of a T.
func collect[T any](ctx context.Context, db *sql.DB, fields func(*T) []any, query string, args ...any) (values []T, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value T
		if err := rows.Scan(fields(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
