//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

// breach is a way to break a promise.
type breach string

const (
	lost           breach = "lost"
	miscounted     breach = "states that do not add up"
	misreported    breach = "in a state that the carrier's record contradicts"
	sentTwice      breach = "sent twice"
	overRate       breach = "over the rate"
	burnt          breach = "given up for the provider's trouble"
	sentAfterStop  breach = "sent after an opt-out"
	needlessDoubt  breach = "unknown, though not in flight at a fault"
	claimedTooSoon breach = "claimed too far ahead"
	leak           breach = "growing"
)

// breaches holds a description of each case.
type breaches map[breach][]string

func (b breaches) add(kind breach, format string, args ...any) {
	b[kind] = append(b[kind], fmt.Sprintf(format, args...))
}

func (b breaches) lines() (lines []string) {
	for _, kind := range slices.Sorted(maps.Keys(b)) {
		lines = append(lines, fmt.Sprintf("%d %s, such as %s", len(b[kind]), kind, b[kind][0]))
	}
	return lines
}

// verdict is what the evidence shows.
type verdict struct {
	broken breaches
	states map[sms.State]int
	peak   peak

	unanswered, inFlight int // the messages that were allowed to end unknown
	unsent               int // of those that did, the ones that never reached the carrier
	barred, receipts     int
}

// fate is what the carrier knows of one person's message, and how often smsd has it on record.
type fate struct {
	received, logged    int
	providerID          string
	refused, unanswered bool
}

func (e *evidence) check() verdict {
	v := verdict{broken: breaches{}, states: map[sms.State]int{}, inFlight: len(e.inFlight), receipts: len(e.receipted)}
	fates := e.readArrivals(&v)
	for _, entry := range e.history {
		v.states[entry.state]++
		if person, ok := e.person(entry.text); ok {
			fates[person].logged++
			e.checkEntry(&v, entry, person, fates[person])
		} else {
			v.broken.add(miscounted, "id %d, which nobody queued", entry.id)
		}
	}
	for person, f := range fates {
		switch {
		case f.logged == 0:
			v.broken.add(lost, "person %d, who is not in the history", person)
		case f.logged > 1:
			v.broken.add(miscounted, "person %d, who is in the history %d times", person, f.logged)
		}
		if f.received > 1 {
			v.broken.add(sentTwice, "person %d, who got %d texts", person, f.received)
		}
		if f.unanswered {
			v.unanswered++
		}
	}
	for _, o := range e.optOuts {
		if !o.tooLate {
			v.barred++
		}
	}
	e.checkTotals(&v)
	return v
}

func (e *evidence) person(text string) (int, bool) {
	person, ok := rig.Person(text)
	return person, ok && person >= 0 && person < e.people
}

func (e *evidence) readArrivals(v *verdict) []fate {
	fates := make([]fate, e.people)
	for _, a := range e.arrivals {
		person, ok := e.person(a.Text)
		if !ok || a.To != rig.Phone(person) {
			v.broken.add(misreported, "%q to %s, which nobody queued", a.Text, a.To)
			continue
		}
		f := &fates[person]
		f.refused = f.refused || a.Answer == simulator.Refuse
		if a.Received {
			f.received++
			f.providerID, f.unanswered = a.ProviderID, f.unanswered || a.Answer != simulator.Accept
		}
		if o, opted := e.optOuts[person]; opted && !o.tooLate && a.At.After(o.at) {
			v.broken.add(sentAfterStop, "person %d, %v later", person, a.At.Sub(o.at))
		}
	}
	return fates
}

func (e *evidence) checkEntry(v *verdict, entry entry, person int, f fate) {
	note := func(kind breach, why string) {
		v.broken.add(kind, "id %d, %s (%s): %s", entry.id, entry.state, entry.error, why)
	}
	if e.receipted[person] != (entry.state == sms.Delivered) {
		note(misreported, fmt.Sprint("a receipt was issued: ", e.receipted[person]))
	}
	switch _, opted := e.optOuts[person]; {
	case entry.state == sms.Unknown:
		if !f.unanswered && !e.inFlight[entry.id] {
			note(needlessDoubt, fmt.Sprint("texts received: ", f.received))
		}
		if f.received == 0 && !f.refused {
			v.unsent++
		}
	case entry.state == sms.Sent || entry.state == sms.Delivered:
		if f.received == 0 {
			note(lost, "the carrier never took it")
		} else if f.received == 1 && entry.providerID != f.providerID {
			note(misreported, "the carrier gave it another id")
		}
	case f.received > 0:
		note(misreported, "the person got it")
	case entry.state == sms.Failed && f.refused, entry.state == sms.Suppressed && opted:
	default:
		note(burnt, "it was neither refused nor opted out")
	}
}

// claimedAhead is the most of the rate that a daemon holds without having sent
// it: the 50 ms that it is sending, and the next 50 ms as they are committed.
const claimedAhead = 100 * time.Millisecond

func (e *evidence) checkTotals(v *verdict) {
	reported := maps.Clone(e.reported)
	maps.DeleteFunc(reported, func(_ sms.State, n int) bool { return n == 0 })
	if !maps.Equal(reported, v.states) {
		v.broken.add(miscounted, "smsd status says %v, and the history %v", reported, v.states)
	}
	if e.rate.Unlimited() {
		return
	}
	if most := (e.kills + e.resets) * (int(e.rate.PerSecond()*claimedAhead.Seconds()) + 2); v.unsent > most {
		v.broken.add(claimedTooSoon, "%d unknown messages that never left, where the rate explains %d", v.unsent, most)
	}
	if v.peak = findPeak(e.arrivals, e.rate, e.stalls); v.peak.adjusted > ceiling(e.rate) {
		v.broken.add(overRate, "%d in the second from %s", v.peak.adjusted, v.peak.at.Format(time.StampMilli))
	}
}
