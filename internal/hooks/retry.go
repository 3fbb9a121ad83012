package hooks

import "time"

const giveUpAfter = 3 * 24 * time.Hour

// retryDelays follow an event's failures. The last one repeats.
var retryDelays = []time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour,
}

// verdict is what becomes of some events after their attempts.
type verdict struct {
	done               []int64
	retry              map[time.Duration][]int64
	delivered, dropped int
	failure            error // the latest
}

func judge(attempts []attempt, now time.Time) verdict {
	v := verdict{retry: map[time.Duration][]int64{}}
	for _, a := range attempts {
		switch {
		case !a.made:
			v.retry[0] = append(v.retry[0], a.Key.ID)
		case a.err == nil:
			v.done = append(v.done, a.Key.ID)
			v.delivered++
		case now.Sub(a.Created.Time()) >= giveUpAfter:
			v.done, v.failure = append(v.done, a.Key.ID), a.err
			v.dropped++
		default:
			delay := retryDelays[min(a.Attempts, len(retryDelays)-1)]
			v.retry[delay], v.failure = append(v.retry[delay], a.Key.ID), a.err
		}
	}
	return v
}

const (
	narrowestWindow = 8
	widestWindow    = 2048
	longestRest     = 10 * time.Second
)

// pace says how many events may be in hand. A receiver that takes none gets a
// few now and then, so that it costs the same however long its backlog is.
type pace struct {
	window   int
	lastRest time.Duration
	resume   time.Time
}

func (p *pace) room(inHand int) int {
	if time.Now().Before(p.resume) {
		return 0
	}
	return max(0, p.window-inHand)
}

func (p *pace) quicken() { *p = pace{window: min(2*p.window, widestWindow)} }

func (p *pace) rest() {
	rest := min(max(2*p.lastRest, pollEvery), longestRest)
	*p = pace{window: narrowestWindow, lastRest: rest, resume: time.Now().Add(rest)}
}

func (p *pace) wake() { p.resume = time.Time{} }
