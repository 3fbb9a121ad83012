package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rivo/uniseg"

	"smsd/internal/sms"
)

// page writes for a person. Everything passes through sms.Printable, so no user's text can steer a terminal.
type page struct{ w *bufio.Writer }

func printPage(w io.Writer, write func(*page)) error {
	p := &page{bufio.NewWriter(w)}
	write(p)
	return p.w.Flush()
}

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(p.w, strings.TrimRight(sms.Printable(fmt.Sprintf(format, args...)), " "))
}

func (p *page) heading(title string) {
	p.line("")
	p.line("%s", title)
}

// table lines up columns by their width on screen, and leaves out any that is empty.
func (p *page) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(sms.Printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString("  " + cell + strings.Repeat(" ", widths[i]-uniseg.StringWidth(sms.Printable(cell))))
			}
		}
		p.line("%s", line.String())
	}
}

func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// localTime names its zone, so that nobody has to guess.
func localTime(i sms.Instant) string {
	if i.Time().IsZero() {
		return ""
	}
	return i.Time().Format("2006-01-02 15:04:05 MST")
}

func span(d time.Duration) string {
	switch {
	case d < time.Second:
		return "under a second"
	case d < time.Hour:
		return d.Round(time.Second).String()
	case d < 72*time.Hour:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	default:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	}
}

func seconds(s float64) string { return span(time.Duration(min(s, 1e9) * float64(time.Second))) }
