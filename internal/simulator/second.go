package simulator

import "time"

// slidingSecond sums the segments of the last second. Times must not go back.
type slidingSecond struct {
	samples []sample
	sum     int
}

type sample struct {
	at       time.Duration
	segments int
}

func (s *slidingSecond) total(now time.Duration) int {
	for len(s.samples) > 0 && now-s.samples[0].at >= time.Second {
		s.sum -= s.samples[0].segments
		s.samples = s.samples[1:]
	}
	return s.sum
}

// add returns the new total.
func (s *slidingSecond) add(now time.Duration, segments int) int {
	s.samples = append(s.samples, sample{now, segments})
	s.sum += segments
	return s.total(now)
}
