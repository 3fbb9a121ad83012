package main

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"
)

type unit string

const (
	perSecond    unit = "/s"
	milliseconds unit = " ms"
	megabytes    unit = " MB"
	percent      unit = "%"
	times        unit = "×"
	plain        unit = ""
)

func (u unit) format(value float64) string {
	switch {
	case u == times || u == percent:
		return fmt.Sprintf("%.2f%s", value, u)
	case value >= 100 || value == math.Round(value):
		return humanize.Comma(int64(math.Round(value))) + string(u)
	default:
		return fmt.Sprintf("%.1f%s", value, u)
	}
}

// figure is one thing that a trial measured.
type figure struct {
	label  string
	value  float64
	unit   unit
	cpu    cpu    // for each message, if the figure is a rate
	versus string // the label of the figure, in the case it is run against, that divides it
	target target // for that ratio if there is one, and otherwise for the value
}

func duration(label string, d time.Duration) figure {
	return figure{label: label, value: d.Seconds() * 1000, unit: milliseconds}
}

func (f figure) over(label string) figure {
	f.versus = label
	return f
}

func (f figure) aim(t target) figure {
	f.target = t
	return f
}

func (f figure) String() string {
	text := fmt.Sprintf("%-22s %12s", f.label, f.unit.format(f.value))
	if f.unit == perSecond {
		text += fmt.Sprintf("   CPU µs each, sender / database / carrier: %s", f.cpu)
	}
	return text
}

// target is a bound on a figure. The zero value is none.
type target struct {
	sign  string
	bound float64
}

// byEngine holds the targets that differ between databases.
type byEngine map[engine]target

func atLeast(bound float64) target { return target{"≥", bound} }
func atMost(bound float64) target  { return target{"≤", bound} }

func (t target) metBy(value float64) bool {
	if t == atLeast(t.bound) {
		return value >= t.bound
	}
	return value <= t.bound
}
