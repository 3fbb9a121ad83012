package schedule_test

import (
	"testing"
	"time"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

// now is 09:00 in New York and 06:00 in Los Angeles.
var now = sms.InstantOf(time.Date(2027, time.January, 12, 14, 0, 0, 0, time.UTC))

// boardOf has a due lane for each key, numbered from 1 and oldest first.
func boardOf(keys ...sms.LaneKey) *sms.Board {
	board := &sms.Board{Lanes: map[int64]*sms.Lane{}, Campaigns: map[string]*sms.Campaign{}}
	for i, key := range keys {
		id := int64(i + 1)
		board.Lanes[id] = &sms.Lane{LaneKey: key, ID: id, Head: sms.Position{Due: now, ID: id}, Expires: sms.Never}
		board.Campaigns[key.Campaign] = &sms.Campaign{Name: key.Campaign}
	}
	return board
}

func picks(s *schedule.Scheduler, board *sms.Board, route *schedule.Route) (all []schedule.Pick) {
	due, _ := s.Due(board, now)
	for pick := range s.Picks(board, due, route, now) {
		all = append(all, pick)
	}
	return all
}

// hold is on provider "a", and began just now.
func hold(cause sms.HoldCause, lasts time.Duration) sms.Hold {
	return sms.Hold{HoldKey: sms.HoldKey{Provider: "a", Cause: cause}, Since: now, Seen: now, Until: now.Add(lasts)}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
