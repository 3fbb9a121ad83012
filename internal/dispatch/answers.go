package dispatch

import "time"

// gatherAnswers takes the answers that the next turn records.
func (d *Dispatcher) gatherAnswers() []*send {
	halted := false
	for _, g := range d.gates {
		halts := g.halts.Load()
		halted, g.haltsHeard = halted || halts != g.haltsHeard, halts
	}
	n := len(d.answers)
	if !halted { // an answer that says to stop may be the last of them
		n = min(n, d.answersPerTurn())
	}
	for range n {
		d.hear(<-d.answers)
	}
	answered := d.unrecorded
	d.unrecorded = nil
	return answered
}

// answersPerTurn breaks up convoys. Rows that are pulled together come back
// together, and all wait for their one long turn, round after round. Twice what
// falls due during a turn is enough to keep up.
func (d *Dispatcher) answersPerTurn() int {
	const fewest = 32
	return max(fewest, int(2*time.Duration(d.inHand)*d.lastTurn/max(d.lastSend, time.Microsecond)))
}

func (d *Dispatcher) hear(s *send) {
	d.unrecorded = append(d.unrecorded, s)
	s.gate.free(s)
	if s.Class == "" {
		return
	}
	s.gate.hear(s)
	d.lastSend = s.took
	d.stopping = d.stopping || d.Mode == Once
	if d.Observe != nil {
		d.Observe(s.gate.Name, s.Class, s.took)
	}
}

// release lets go of sends whose outcomes are committed.
func (d *Dispatcher) release(answered []*send) {
	d.inHand -= len(answered)
	for _, s := range answered {
		if s.recorded.Finished() {
			d.lease.finished[s.row.Campaign]++
		}
	}
	d.released <- answered
}
