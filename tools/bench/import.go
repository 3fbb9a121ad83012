package main

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

// timedImport imports a file, every row of which must be queued.
func (d *smsd) timedImport(path string, rows int, flags ...string) timing {
	c := d.timed(slices.Concat([]string{"import", path, "--json"}, flags)...)
	expect("rows queued", int(gjson.GetBytes(c.output, "queued").Int()), rows)
	return c
}

func importRows(rows int) func(*trial) {
	return func(t *trial) {
		d := t.install(t.newSite())
		l := d.newList(t.scaled(rows, 1000))
		c := d.timedImport(t.writeCSV(l.messages()), l.count)
		t.report(c.rate("import", l.count).aim(byEngine{sqlite: atLeast(100_000), mariadb: atLeast(60_000)}[t.backend.engine]))
		t.report(figure{label: "peak memory", value: c.peak, unit: megabytes, target: atMost(float64(150 * rows / million))})
		expect("rows stored", d.countRows("sms"), l.count)
	}
}

var complaint = regexp.MustCompile(`"log\.level":"(warn|error)"`)

// importWhileSending finds the longest gap at the carrier while a million rows, due tomorrow, are imported.
func importWhileSending(t *trial) {
	const rate = 1000
	d, c := t.prompt(overHTTP)
	d.limit(rate)
	steady := d.newList(rate * t.scaled(120, 20))
	d.queue(steady, "--campaign", "steady")
	big := d.newList(t.scaled(million, 1000))
	path := t.writeCSV(big.messages())
	d.start()
	c.awaitArrivals(rate / 2)
	imported := d.timedImport(path, big.count, "--at", "24h")
	t.report(imported.rate("import", big.count))
	c.awaitArrivals(c.Stats().Arrivals + 1) // closes the last gap, and shows that the daemon had not run out
	sent := d.stop()
	arrivals := c.Arrivals()
	must(steady.verify(arrivals, sent))
	expect("messages left", d.counts()[sms.Queued], steady.count+big.count-sent)

	var stall time.Duration
	for i, a := range arrivals[1:] {
		if previous := arrivals[i].At; a.At.After(imported.began) && previous.Before(imported.ended) {
			stall = max(stall, a.At.Sub(previous))
		}
	}
	t.report(duration("longest stall", stall).aim(atMost(1000)))
	complaints := complaint.FindAll(get(os.ReadFile(d.daemon.LogPath)), -1)
	t.report(figure{label: "warnings and errors", value: float64(len(complaints)), unit: plain, target: atMost(0)})
}

// send times a queued list from the daemon's start to the last arrival.
func (d *smsd) send(c carrier, l list) figure {
	m := d.start()
	sent := m.rate("start and send", l.count, c.awaitAll(l))
	d.finish(c, l)
	return sent
}

func (d *smsd) importAndSend(c carrier, l list, path string, flags ...string) {
	imported := d.timedImport(path, l.count, flags...)
	d.t.report(imported.rate("import", l.count))
	d.t.report(d.send(c, l))
}

func importWorkbook(t *trial, n int) {
	d, c := t.prompt(overHTTP)
	l := d.newList(n)
	d.importAndSend(c, l, t.writeXLSX(l.messages()))
}

func importTemplate(t *trial, n int) {
	names := []string{"Ana", "Bo", "Chloé", "Dmitri", "Esi"}
	d, c := t.prompt(overHTTP)
	l := d.newList(n)
	l.text = func(n int) string { return "Hi " + names[n%len(names)] + ", order " + strconv.Itoa(n) + " is ready" }
	rows := l.sheet([]string{"First Name", "phone", "order"}, func(n int) []string {
		return []string{names[n%len(names)], rig.Phone(n), strconv.Itoa(n)}
	})
	d.importAndSend(c, l, t.writeCSV(rows), "--text", "Hi {{First Name|there}}, order {{order}} is ready")
}

func sendTexts(p protocol, text func(person int) string) func(*trial, int) {
	return func(t *trial, n int) {
		d, c := t.prompt(p)
		l := d.newList(n)
		l.text = text
		d.importAndSend(c, l, t.writeCSV(l.messages()))
	}
}
