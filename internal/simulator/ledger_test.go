package simulator

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheFullestSecondSlides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger(0, false)
		// Whole seconds hold 4 and 5. The second from 0.9 s holds 7, since the last comes just after it.
		for _, step := range []struct {
			afterMillis int
			segments    int
		}{{0, 1}, {900, 3}, {200, 4}, {800, 1}} {
			time.Sleep(time.Duration(step.afterMillis) * time.Millisecond)
			l.admit(&Message{Segments: step.segments}, &Behaviour{})
		}
		if got := l.Stats().FullestSecond; got != 7 {
			t.Errorf("the fullest second held %d", got)
		}
	})
}

func TestThrottlingAboveARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger(0, false)
		for range 30 {
			l.admit(&Message{Segments: 2}, &Behaviour{Rate: 10})
			time.Sleep(100 * time.Millisecond)
		}
		if got := l.Stats().Answers; got[Accept] != 15 || got[Throttle] != 15 {
			t.Errorf("answers %v", got)
		}
	})
}

func TestFaultsFollowTheSeed(t *testing.T) {
	run := func(seed uint64) (answers []Answer, stats Stats) {
		l := newLedger(seed, true)
		for range 2000 {
			answers = append(answers, l.admit(&Message{}, &Behaviour{Errors: 0.2, Drops: 0.1}).answer)
		}
		return answers, l.Stats()
	}
	first, stats := run(1)
	same, _ := run(1)
	other, _ := run(2)
	if !slices.Equal(first, same) || slices.Equal(first, other) {
		t.Error("the run of faults does not follow the seed")
	}
	if failed, dropped := stats.Answers[Fail], stats.Answers[Drop]; failed < 340 || failed > 460 || dropped < 160 || dropped > 240 {
		t.Errorf("answers %v", stats.Answers)
	}
}

func TestDuplicatesAreTextsThatAPersonGotTwice(t *testing.T) {
	l := newLedger(0, false)
	l.admit(&Message{To: "1", Text: "a"}, &Behaviour{Errors: 1})
	for _, m := range []Message{
		{To: "1", Text: "a"}, {To: "2", Text: "a"}, {To: "1", Text: "b"},
		{To: "1", Text: "a", Part: 1, Parts: 2}, {To: "1", Text: "a", Part: 2, Parts: 2},
	} {
		l.admit(&m, &Behaviour{})
	}
	before := l.Stats().Duplicates
	l.admit(&Message{To: "1", Text: "a"}, &Behaviour{Hangs: 1})
	if after := l.Stats().Duplicates; before != 0 || after != 1 {
		t.Errorf("%d duplicates, then %d", before, after)
	}
}

func TestTheRecordSpansBlocks(t *testing.T) {
	l := newLedger(0, false)
	var want, got []Message
	for i, size := range []int{1, blockSize / 2, blockSize / 2, 2 * blockSize, 0} {
		want = append(want, Message{ID: strconv.Itoa(i), Text: strings.Repeat("x", size), Part: i})
		l.admit(&want[i], &Behaviour{})
	}
	for _, arrival := range l.Arrivals() {
		got = append(got, arrival.Message)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d messages came back, and differ from the %d recorded", len(got), len(want))
	}
}
