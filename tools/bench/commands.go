package main

import (
	"bytes"

	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

// startUp times the commands on a database with next to nothing in it.
func startUp(t *trial) {
	d, c := t.prompt(overHTTP)
	l := d.newList(1)
	t.report(duration("--version", d.timed("--version").took()))
	t.report(duration("send", d.timed("send", rig.Phone(l.first), l.text(l.first)).took()))
	t.report(duration("status", d.timed("status").took()))
	m := d.start()
	t.report(duration("start to first send", c.awaitAll(l).Sub(m.began)))
	d.finish(c, l)
}

func export(t *trial, n int) {
	d := t.install(t.newSite())
	n = d.makeHistory(n)
	exported := d.timed("export")
	t.report(exported.rate("export", n))
	expect("lines exported", bytes.Count(exported.output, []byte("\n")), 1+n)
}

func purge(t *trial, n int) {
	d := t.install(t.newSite())
	n = d.makeHistory(n)
	t.report(d.timed("purge", "--before", "1ms").rate("purge", n))
	expect("rows of history left", d.countRows("sms_log"), 0)
}

func cancel(t *trial, n int) {
	d := t.install(t.newSite())
	d.queue(d.newList(n), "--campaign", "sale")
	t.report(d.timed("cancel", "sale").rate("cancel", n))
	expect("messages cancelled", d.counts()[sms.Cancelled], n)
}

func retry(t *trial, n int) {
	d, c := t.prompt(overHTTP)
	l := d.newList(n)
	d.queue(l, "--campaign", "sale")
	d.run("cancel", "sale")
	t.report(d.timed("retry", "--state", "cancelled").rate("retry", n))
	t.report(d.send(c, l))
}
