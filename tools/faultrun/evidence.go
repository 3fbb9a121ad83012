//go:build linux

package main

import (
	"context"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// evidence is all that the promises are checked from. People are numbered from 0, and each is owed one message.
type evidence struct {
	people int
	rate   sms.Rate

	// What was done to smsd.
	kills, resets  int
	inFlight       map[int64]bool // ids claimed by a daemon as it was killed, frozen or cut off from the carrier
	optOuts        map[int]optOut
	receipted      map[int]bool
	receiptsIssued int
	stalls         []stall

	// What came of it.
	arrivals []simulator.Arrival
	history  []entry
	reported map[sms.State]int
}

type optOut struct {
	at      time.Time // by when smsd had confirmed it
	tooLate bool      // the message was already in flight
}

// entry is a row of sms_log.
type entry struct {
	id                      int64
	state                   sms.State
	text, providerID, error string
}

func newEvidence(people int) evidence {
	return evidence{people: people, inFlight: map[int64]bool{}, optOuts: map[int]optOut{}, receipted: map[int]bool{}}
}

// gather adds the carrier's record and smsd's own to the evidence.
func (s *site) gather(ctx context.Context, e *evidence) (err error) {
	e.arrivals = s.carrier.Arrivals()
	if e.reported, err = s.cli.Counts(ctx); err != nil {
		return err
	}
	e.history, err = collect(ctx, s.db, func(e *entry) []any { return []any{&e.id, &e.state, &e.text, &e.providerID, &e.error} },
		`SELECT id, state, content, provider_id, error FROM sms_log`)
	return err
}
