package outbox

import (
	"context"
	"maps"
	"strings"
	"time"

	"smsd/internal/sms"
)

// memory is what a writer's transactions need not read again.
type memory struct {
	turn, loggedEver int64 // as last seen
	directory        directory

	// These hold until another process writes.
	turnsAlone int
	campaigns  map[string]*sms.Campaign
	inFlight   *flights
}

// lend gives a transaction what still holds.
func (m *memory) lend(tx *Tx) {
	if m.turnsAlone == 0 || tx.turn != m.turn+1 {
		m.turnsAlone, m.campaigns, m.inFlight = 0, map[string]*sms.Campaign{}, nil
	}
	if tx.loggedEver < m.loggedEver { // a backup has been restored
		clear(m.directory)
	}
	m.loggedEver = tx.loggedEver
	tx.known, tx.inFlight = m.campaigns, m.inFlight
}

// keep takes it back after a commit.
func (m *memory) keep(tx *Tx) {
	m.turn, m.loggedEver, m.inFlight = tx.turn, tx.loggedEver, tx.inFlight
	m.turnsAlone++
}

// forget drops all that a failed transaction may have changed.
func (m *memory) forget() {
	m.turnsAlone = 0
	maps.DeleteFunc(m.directory, func(shelf int64, _ *listing) bool { return shelf >= m.loggedEver/shelfSize })
}

// likelyAlone reports whether a guess at the next turn is worth making.
func (w *writer) likelyAlone() bool {
	const streak, recent = 8, 100 * time.Millisecond
	return w.turnsAlone >= streak && time.Since(w.ended) < recent
}

// guessTurn saves a round trip by assuming that no other process has written.
// If one has, the transaction's first statement fails, on a NULL.
func (s *Store) guessTurn(ctx context.Context) (*Tx, error) {
	q, err := s.writingSession(ctx)
	if err != nil {
		return nil, err
	}
	w, tx := s.writer, newTx(q)
	q.begin(`START TRANSACTION`)
	q.exec(`UPDATE sms_meta SET turn = CASE WHEN turn = ? AND logged = ? THEN turn + 1 END`, w.turn, w.loggedEver)
	tx.turn, tx.loggedEver = w.turn+1, w.loggedEver
	return tx, nil
}

func guessedWrong(err error) bool {
	return mysqlCode(err) == errBadNull && strings.Contains(err.Error(), "'turn'")
}
