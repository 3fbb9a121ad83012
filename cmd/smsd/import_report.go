package main

import (
	"fmt"
	"strings"

	"smsd/internal/app"
	"smsd/internal/config"
)

func (p *page) preview(r *app.ImportResult, cfg *config.Config) {
	p.line("%s in the file: %s to queue in campaign %s.", app.Count(r.Rows, "row"), number(r.Queued), r.Campaign)
	if len(r.Samples) > 0 {
		p.heading("Samples")
		var rows [][]string
		for _, sample := range r.Samples {
			rows = append(rows, []string{string(sample.Phone), app.Count(sample.Segments, "segment"), sample.Content})
		}
		p.table(rows)
		p.line("")
		p.table([][]string{
			{"Countries", tallies(r.Countries, 12)},
			{"Segments", number(r.Segments)},
			{"Cost", orElse(r.Cost > 0, r.Cost.String(), "unknown: no price is set under [[provider]]")},
			{"Takes", orElse(len(cfg.Providers) == 0, "unknown: no provider is set", orElse(r.Seconds > 0, seconds(r.Seconds), "the rate is unlimited"))},
		})
		p.line("")
	}
	if u := r.Unicode; u.Messages > 0 {
		var culprits []string
		for _, c := range u.Culprits {
			culprits = append(culprits, fmt.Sprintf("%s (%U)", c.Name, []rune(c.Name)[0]))
		}
		p.line("UCS-2 is needed for %s, which adds %s. Forced by: %s.",
			app.Count(u.Messages, "message"), app.Count(u.ExtraSegments, "segment"), strings.Join(culprits, ", "))
		if u.Avoidable {
			p.line("--smart would save segments, by replacing curly quotes and the like.")
		}
	}
	p.note(r.Night, "%s would arrive between 21:00 and 08:00 for the recipient; see --window.", "message")
	p.leftOut(r)
}

func (p *page) imported(r *app.ImportResult, sending, previewed bool) {
	p.line("Queued %s of %s in campaign %s: %s%s.", number(r.Queued), app.Count(r.Rows, "row"), r.Campaign,
		app.Count(r.Segments, "segment"), orElse(r.Cost > 0, ", cost "+r.Cost.String(), ""))
	if !previewed {
		p.leftOut(r)
	}
	if r.Queued > 0 && !sending {
		p.line("A running daemon sends them. If there is none: smsd run --drain")
	}
}

// leftOut lists what will not go, or not yet.
func (p *page) leftOut(r *app.ImportResult) {
	for _, note := range r.Notes {
		p.line("Note: %s.", note)
	}
	if r.FirstSend != 0 {
		p.line("Scheduled from %s.", localTime(r.FirstSend))
	}
	if r.FirstExpiry != 0 {
		p.line("The earliest expiry is %s.", localTime(r.FirstExpiry))
	}
	if r.Paused {
		p.line("The campaign is paused; to let it go: smsd resume %s", app.ShellWord(r.Campaign))
	}
	p.note(r.NoTemplate, "%s will wait: the provider sends only approved texts, and no [[template]] matches.", "message")
	p.note(r.NoRoute, "%s will wait: no provider carries that country or campaign.", "message")
	p.note(r.NeverOpen, "%s will wait: the window is never open in all the zones the number could be in. Add a timezone column.", "message")
	p.note(r.Hidden, "Left out: %s.", "hidden row")
	p.note(r.OptedOut, "Left out: %s on the opt-out list.", "number")
	p.note(r.Repeats, "Left out: %s of an earlier row or import. Use --allow-repeats to send those too.", "repeat")
	p.rejects(r.Rejects)
}

func (p *page) note(n int, format, noun string) {
	if n > 0 {
		p.line(format, app.Count(n, noun))
	}
}

func (p *page) rejects(r app.Rejects) {
	if r.Rejected == 0 {
		return
	}
	p.line("Rejected %s: %s.", app.Count(r.Rejected, "row"), tallies(r.Reasons, len(r.Reasons)))
	for _, bad := range r.First {
		p.line("  line %d: %s", bad.Line, bad.Error)
	}
	if more := r.Rejected - len(r.First); more > 0 {
		p.line("  and %s more; --rejects FILE writes them all", number(more))
	}
}

func tallies(all []app.Tally, most int) string {
	var parts []string
	for _, t := range all[:min(len(all), most)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", t.Name, number(t.Messages)))
	}
	if len(all) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(parts, ", ")
}

func orElse(condition bool, text, otherwise string) string {
	if condition {
		return text
	}
	return otherwise
}
