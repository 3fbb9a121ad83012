package schedule_test

import (
	"testing"
	"time"

	"smsd/internal/schedule"
	"smsd/internal/sms"
)

func daytime(t *testing.T) sms.Window {
	window, err := sms.ParseWindow("09:00-21:00")
	if err != nil {
		t.Fatal(err)
	}
	return window
}

func TestRules(t *testing.T) {
	east, west := sms.LaneKey{Zones: "America/New_York"}, sms.LaneKey{Zones: "America/Los_Angeles"}
	hours := sms.Campaign{Window: daytime(t)}
	for name, test := range map[string]struct {
		campaign sms.Campaign
		lane     sms.LaneKey
		wait     schedule.Wait
		wake     sms.Instant
	}{
		"none":                  {wake: sms.Never},
		"paused":                {campaign: sms.Campaign{Paused: sms.PausedByOperator}, wait: schedule.Paused, wake: sms.Never},
		"over budget":           {campaign: sms.Campaign{Paused: sms.PausedByBudget}, wait: schedule.OverBudget, wake: sms.Never},
		"cancelled":             {campaign: sms.Campaign{Cancelled: 5, Paused: sms.PausedByOperator}, wait: schedule.Cancelling, wake: sms.Never},
		"queued after a cancel": {campaign: sms.Campaign{Cancelled: 5}, lane: sms.LaneKey{Epoch: 5}, wake: sms.Never},
		"no region":             {campaign: hours, lane: sms.LaneKey{NoRegion: true}, wait: schedule.NeedsRegion, wake: sms.Never},
		"within hours":          {campaign: hours, lane: east, wake: sms.Never},
		"outside hours":         {campaign: hours, lane: west, wait: schedule.OutsideHours, wake: now.Add(3 * time.Hour)},
		"one zone outside":      {campaign: hours, lane: sms.LaneKey{Zones: west.Zones + "," + east.Zones}, wait: schedule.OutsideHours, wake: now.Add(3 * time.Hour)},
		"no known zone":         {campaign: hours, wait: schedule.OutsideHours, wake: sms.Never},
	} {
		t.Run(name, func(t *testing.T) {
			s, board := schedule.New(nil, nil), boardOf(test.lane)
			board.Campaigns[""] = &test.campaign
			wait, _ := s.Rule(board, board.Lanes[1], now)
			due, wake := s.Due(board, now)
			equal(t, "wait", wait, test.wait)
			equal(t, "due", len(due) == 1, test.wait == "")
			equal(t, "wake", wake, test.wake)
		})
	}
}

func TestHoursFollowTheClockBothWays(t *testing.T) {
	s, board := schedule.New(nil, nil), boardOf(sms.LaneKey{Zones: "America/New_York"})
	lane := board.Lanes[1]
	equal(t, "closes with no window", s.Closes(board, lane, now), sms.Never)
	board.Campaigns[""].Window = daytime(t)
	closes := now.Add(12 * time.Hour)
	equal(t, "closes", s.Closes(board, lane, now), closes)
	for _, at := range []sms.Instant{now, now - 1, now, closes - 1, closes, closes - 1} {
		wait, _ := s.Rule(board, lane, at)
		equal(t, "open at "+at.String(), wait == "", at >= now && at < closes)
	}
}

func TestDueWakesForTheEarliestChange(t *testing.T) {
	s, board := schedule.New(nil, []string{"mine"}), boardOf(sms.LaneKey{Campaign: "mine"}, sms.LaneKey{Campaign: "mine"}, sms.LaneKey{Campaign: "theirs"})
	board.Lanes[1].Head.Due = now + 30
	s.Rest(board.Lanes[2], now+20)
	board.Holds = []sms.Hold{hold(sms.HeldByThrottle, 10*time.Millisecond)}
	at := now
	for _, want := range []struct {
		due  int
		wake sms.Instant
	}{{0, now + 10}, {0, now + 20}, {1, now + 30}, {2, sms.Never}} {
		due, wake := s.Due(board, at)
		equal(t, "due lanes", len(due), want.due)
		equal(t, "wake", wake, want.wake)
		at = wake
	}
}
