package dashboard

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// chartGap is the longest pause between samples that a line is drawn across.
const chartGap = 20 * time.Second

// chart is a line over time, as SVG paths in a box of 1000 by 100.
type chart struct {
	Name        string
	Line, Area  string
	Top, Middle string
	Span        time.Duration
}

func newChart(name string, samples []sample, value func(sample) float64) chart {
	now, peak := samples[len(samples)-1].at, 0.0
	for _, s := range samples {
		peak = max(peak, value(s))
	}
	top := roundUp(peak)
	c := chart{Name: name, Top: rate(top), Middle: rate(top / 2), Span: min(max(now.Sub(samples[0].at), 30*time.Second), chartMemory)}
	var line, area strings.Builder
	for i, s := range samples {
		x, y := 1000*(1-now.Sub(s.at).Seconds()/c.Span.Seconds()), 100*(1-value(s)/top)
		if i == 0 || s.at.Sub(samples[i-1].at) > chartGap {
			fmt.Fprintf(&line, "M%.1f %.1f", x, y)
			fmt.Fprintf(&area, "M%.1f 100", x)
		}
		point := fmt.Sprintf("L%.1f %.1f", x, y)
		line.WriteString(point)
		area.WriteString(point)
		if i == len(samples)-1 || samples[i+1].at.Sub(s.at) > chartGap {
			area.WriteString("V100Z")
		}
	}
	c.Line, c.Area = line.String(), area.String()
	return c
}

// roundUp finds a top for the axis whose half is a round number too.
func roundUp(peak float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(max(peak, 1))))
	if peak >= 4*step || step == 1 {
		step *= 2
	}
	return (math.Floor(peak/step) + 1) * step
}
