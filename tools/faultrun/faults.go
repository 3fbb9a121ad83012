//go:build linux

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// fault is one kind of trouble. Its cause returns once the trouble is over.
type fault struct {
	name  string
	cause func(context.Context, strike) error
}

// strike is a fault with all that chance decides about it.
type strike struct {
	fault
	delay, length time.Duration
	chance        int
}

// script shares the faults between the machines and the carrier. The first hand is the longest.
func (r *run) script() (hands [][]strike, err error) {
	decks := [][]fault{r.machineFaults(), r.carrierFaults()}
	for _, name := range r.only {
		if !slices.ContainsFunc(slices.Concat(decks...), func(f fault) bool { return f.name == name }) {
			return nil, fmt.Errorf("there is no fault %q on %s", name, r.database)
		}
	}
	for i, deck := range decks {
		decks[i] = slices.DeleteFunc(deck, func(f fault) bool { return len(r.only) > 0 && !slices.Contains(r.only, f.name) })
	}
	decks = slices.DeleteFunc(decks, func(deck []fault) bool { return len(deck) == 0 })
	dice := rand.New(rand.NewPCG(r.seed, 0))
	for i, deck := range decks {
		hands = append(hands, deal(dice, deck, (r.faults+len(decks)-1-i)/len(decks)))
	}
	return hands, nil
}

// deal picks n faults, and uses every kind before it repeats one.
func deal(dice *rand.Rand, kinds []fault, n int) (hand []strike) {
	const longestDelay, shortest, spread = 300 * time.Millisecond, 300 * time.Millisecond, 1200 * time.Millisecond
	for len(hand) < n {
		for _, i := range dice.Perm(len(kinds)) {
			hand = append(hand, strike{
				fault: kinds[i], chance: dice.Int(),
				delay:  time.Duration(dice.Int64N(int64(longestDelay))),
				length: shortest + time.Duration(dice.Int64N(int64(spread))),
			})
		}
	}
	return hand[:n]
}

// strike waits until the carrier has had that much traffic, so that the fault finds smsd at work.
func (r *run) strike(ctx context.Context, s strike, traffic int) error {
	err := r.awaitReceived(ctx, traffic)
	if err == nil {
		err = sleep(ctx, s.delay)
	}
	if err == nil {
		r.logf("%7d received; %s", r.carrier.Stats().Received, s.name)
		err = s.cause(ctx, s)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	r.locked(func() { r.struck[s.name]++ })
	return nil
}

// noteInFlight allows the messages that a daemon holds now to end unknown.
func (r *run) noteInFlight(ctx context.Context, daemon int64) error {
	return retry(ctx, "the claims", func() error {
		ids, err := r.claimed(ctx, daemon)
		r.locked(func() {
			for _, id := range ids {
				r.evidence.inFlight[id] = true
			}
		})
		return err
	})
}
