//go:build linux

package main

import (
	"context"
	"time"

	"smsd/internal/simulator"
	"smsd/tools/internal/rig"
)

// hasBadNumber picks the few people whose messages the carrier always refuses.
func hasBadNumber(person int) bool { return person%1000 == 999 }

func usual() simulator.Behaviour {
	return simulator.Behaviour{Latency: latency, Decide: func(m simulator.Message) simulator.Answer {
		if person, _ := rig.Person(m.Text); hasBadNumber(person) {
			return simulator.Refuse
		}
		return simulator.Usual
	}}
}

func (r *run) carrierFaults() []fault {
	return []fault{
		{"provider outage", r.misbehave(simulator.Behaviour{Outage: true})},
		{"provider errors", r.misbehave(simulator.Behaviour{Errors: 0.3})},
		{"wrong password", r.misbehave(simulator.Behaviour{WrongPassword: true})},
		{"throttling", r.misbehave(simulator.Behaviour{Throttle: true, RetryAfter: time.Second})},
		{"hangs and 504s", r.misbehave(simulator.Behaviour{Hangs: 0.02, Timeouts: 0.02})},
		{"resets", r.reset},
		{"early receipts", r.misbehave(simulator.Behaviour{Receipts: true, EarlyReceipts: true})},
		{"repeated receipts", r.misbehave(simulator.Behaviour{Receipts: true, RepeatReceipts: 2, Drops: 0.01})},
	}
}

// misbehave has the carrier behave so for the strike's length, counted from the first message that meets it.
func (r *run) misbehave(b simulator.Behaviour) func(context.Context, strike) error {
	decide := usual().Decide
	b.Latency = latency
	b.Decide = func(m simulator.Message) simulator.Answer {
		answer := decide(m)
		if person, _ := rig.Person(m.Text); b.Receipts && answer == simulator.Usual {
			r.locked(func() {
				r.evidence.receipted[person] = true
				r.evidence.receiptsIssued += 1 + b.RepeatReceipts
			})
		}
		return answer
	}
	return func(ctx context.Context, s strike) error {
		r.carrier.Set(b)
		defer r.carrier.Set(usual())
		// The queue may have just run dry.
		meeting, cancel := context.WithTimeout(ctx, 4*lease)
		defer cancel()
		_ = r.carrier.Wait(meeting, r.carrier.Stats().Arrivals+1)
		return sleep(ctx, s.length)
	}
}

// reset cuts every connection at once, and then a few before their answers.
func (r *run) reset(ctx context.Context, s strike) error {
	err := r.holdingTurn(ctx, func() error {
		r.carrier.Disconnect()
		r.locked(func() { r.evidence.resets++ })
		return r.noteInFlight(ctx, anyDaemon)
	})
	if err != nil {
		return err
	}
	return r.misbehave(simulator.Behaviour{Drops: 0.02})(ctx, s)
}
