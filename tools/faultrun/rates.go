//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

const leastShare = 0.95 // of the rate, in a steady state

// phase is a change to the daemons, after which the rate is measured.
type phase struct {
	name   string
	change func(*trial, context.Context) error
}

var phases = []phase{
	{"1 daemon", func(t *trial, ctx context.Context) error { return t.add(ctx, 1) }},
	{"+ import --send", (*trial).sendBeside},
	{"8 daemons", func(t *trial, ctx context.Context) error { return t.add(ctx, 6) }},
	{"3 left", (*trial).dismissThree},
	{"4 killed", (*trial).killAllButOne},
	{"1 of 8 has work", func(t *trial, ctx context.Context) error { return t.add(ctx, 7, "--campaign", "idle") }},
}

// trial is the measurement of one rate.
type trial struct {
	*site
	backlog, beside int // messages
	running         []*rig.Daemon
}

// reading is how a trial went.
type reading struct {
	peak   peak
	shares []float64 // of the rate, in each phase
	twice  int
}

func measureRates(ctx context.Context, out io.Writer, binary, dir, database string, rates []string) error {
	if len(rates) == 0 {
		rates = []string{"1/2s", "10/s", "100/s", "1000/s", "5000/s"}
	}
	fmt.Fprint(out, "| Rate | Fullest second | Less the carrier's stalls | Allowed |")
	for _, p := range phases {
		fmt.Fprintf(out, " %s |", p.name)
	}
	fmt.Fprintf(out, "\n|%s\n", strings.Repeat("---|", 4+len(phases)))
	var missed []error
	for i, text := range rates {
		rate, err := sms.ParseRate(text)
		if err != nil || rate.Unlimited() {
			return fmt.Errorf("%q is not a rate such as 100/s", text)
		}
		r, err := measureRate(ctx, binary, filepath.Join(dir, fmt.Sprint(i)), database, rate, max(4*time.Second, 5*rate.Interval()))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "| %s | %d | %d | %d |", text, r.peak.stamped, r.peak.adjusted, ceiling(rate))
		for _, share := range r.shares {
			fmt.Fprintf(out, " %.1f%% |", 100*share)
		}
		fmt.Fprintln(out)
		if r.peak.adjusted > ceiling(rate) || slices.Min(r.shares) < leastShare || r.twice > 0 {
			missed = append(missed, fmt.Errorf("%s was passed or not reached; %d sent twice", text, r.twice))
		}
	}
	return errors.Join(missed...)
}

func measureRate(ctx context.Context, binary, dir, database string, rate sms.Rate, steady time.Duration) (r reading, err error) {
	const perChange = 3 * time.Second // allowed for in the backlog
	if err := os.Mkdir(dir, 0o700); err != nil {
		return r, err
	}
	storage, err := openStorage(database, filepath.Join(dir, "db"), 0)
	if err != nil {
		return r, err
	}
	defer storage.close()
	s, err := newSite(ctx, binary, dir, storage.url, simulator.Options{Behaviour: simulator.Behaviour{Latency: latency}})
	if err != nil {
		return r, err
	}
	defer s.close()
	s.provider().Rate = rate.String()
	perPhase := int((steady+perChange)/rate.Interval()) + 20
	t := &trial{site: s, backlog: len(phases) * perPhase, beside: 2 * perPhase}
	if err := s.importList(ctx, 0, t.backlog); err != nil {
		return r, err
	}

	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	stalls := make(chan []stall, 1)
	go func() { stalls <- watchStalls(watching) }()
	for _, p := range phases {
		if err := p.change(t, ctx); err != nil {
			return r, fmt.Errorf("%s: %w", p.name, err)
		}
		perSecond, err := t.throughput(ctx, steady)
		if err != nil {
			return r, fmt.Errorf("%s: %w", p.name, err)
		}
		r.shares = append(r.shares, perSecond/rate.PerSecond())
	}
	stopWatching()
	r.peak, r.twice = findPeak(s.carrier.Arrivals(), rate, <-stalls), s.carrier.Stats().Duplicates
	return r, nil
}

// throughput measures from one arrival to another, so that a slow rate needs no long wait.
func (t *trial) throughput(ctx context.Context, length time.Duration) (float64, error) {
	var ends [2]simulator.Stats
	for i, wait := range []time.Duration{0, length} {
		if err := errors.Join(sleep(ctx, wait), t.awaitReceived(ctx, t.carrier.Stats().Received+1)); err != nil {
			return 0, err
		}
		ends[i] = t.carrier.Stats()
	}
	return float64(ends[1].Arrivals-ends[0].Arrivals) / ends[1].Last.Sub(ends[0].Last).Seconds(), nil
}

func (t *trial) add(ctx context.Context, n int, flags ...string) error {
	for range n {
		d, err := t.join(ctx, nil, flags...)
		if err != nil {
			return err
		}
		t.running = append(t.running, d)
	}
	return nil
}

func (t *trial) sendBeside(ctx context.Context) error {
	list, err := t.writeList(t.backlog, t.beside)
	if err != nil {
		return err
	}
	d, err := t.start(nil, "import", list, "--send")
	if err == nil {
		t.running = append(t.running, d)
		_, err = t.awaitLease(ctx, d)
	}
	return err
}

func (t *trial) dismissThree(ctx context.Context) error {
	var leaving errgroup.Group
	stay := len(t.running) - 3
	for _, d := range t.running[stay:] {
		leaving.Go(func() error { return d.Stop(ctx) })
	}
	t.running = t.running[:stay]
	return leaving.Wait()
}

func (t *trial) killAllButOne(context.Context) error {
	for _, d := range t.running[1:] {
		d.Kill()
	}
	t.running = t.running[:1]
	return nil
}
