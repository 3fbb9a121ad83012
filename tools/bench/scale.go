package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

func (t *trial) reportAgainstSmall(f figure) { t.report(f.over("drain").aim(atLeast(0.75))) }

func smallQueue(t *trial) { t.report(httpDrain.drain(t, t.newSite())) }

func longQueue(t *trial) {
	long := httpDrain
	long.size *= 10
	t.reportAgainstSmall(long.drain(t, t.newSite()))
}

func longHistory(t *trial) { t.reportAgainstSmall(httpDrain.drain(t, t.crowdedSite())) }

func manyOptOuts(t *trial) { t.reportAgainstSmall(httpDrain.drain(t, t.optedOutSite())) }

// A mix says which of so many campaigns the nth of a list's people is in.
type mix func(n, people, campaigns int) int

func inRuns(n, people, campaigns int) int { return n * campaigns / people }
func inRotation(n, _, campaigns int) int  { return n % campaigns }
func atRandom(n, _, campaigns int) int {
	return rand.New(rand.NewPCG(1, uint64(n))).IntN(campaigns)
}

func manyCampaigns(mixed mix) func(*trial) {
	return func(t *trial) {
		d, c := httpDrain.install(t, t.newSite())
		l := d.newList(httpDrain.count(t))
		insert(d.connect(), l, func(n int) int { return mixed(n, l.count, t.scaled(1000, 10)) })
		d.start()
		t.await(func() bool { return d.countRows(`sms WHERE lane = 0`) == 0 }) // checked, as imported rows are
		t.report(duration("status", d.timed("status").took()))
		t.reportAgainstSmall(c.release(l, 0))
		d.finish(c, l)
	}
}

// cappedDrain has each recipient looked up in a history that is all within the cap's period.
func cappedDrain(t *trial) {
	d, c := httpDrain.install(t, t.crowdedSite())
	d.config.Messages.Cap = "3/24h"
	t.report(httpDrain.drainWith(d, c).over("drain"))
}

// crowdedCommands each concern a few messages among the many.
func crowdedCommands(t *trial) {
	const few = 100
	d := t.install(t.crowdedSite())
	l := d.newList(few)
	t.report(duration("import", d.timedImport(t.writeCSV(l.messages()), few, "--campaign", "few").took()))
	for _, command := range [][]string{
		{"show", "7"},
		{"cancel", "few"},
		{"export", "--campaign", "few"},
		{"export", "--state", "failed"},
		{"retry", "--state", "cancelled", "--campaign", "few"},
		{"forget", rig.Phone(l.first)},
		{"purge", "--before", "720h"},
	} {
		t.report(duration(strings.Join(command[:min(2, len(command))], " "), d.timed(command...).took()))
	}
	expect("messages cancelled at last", int(gjson.GetBytes(d.run("cancel", "few", "--json"), "cancelled").Int()), few-1)
}

func crowdedStatus(t *trial) {
	d := t.install(t.crowdedSite())
	status := d.timed("status", "--json")
	expect("queued", int(gjson.GetBytes(status.output, "counts.queued").Int()), d.countRows("sms"))
	t.report(duration("status", status.took()).aim(atMost(300)))
}

func crowdedShow(t *trial) {
	const person = 7 // among the first in the history
	show := t.install(t.crowdedSite()).timed("show", rig.Phone(person), "--json")
	if !bytes.Contains(show.output, []byte(rig.Text(person))) {
		must(fmt.Errorf("show left out the message: %s", show.output))
	}
	t.report(duration("show PHONE", show.took()).aim(atMost(1000)))
}

// crowdedDaemon sends the head of the backlog at full speed, and then tops it up.
func crowdedDaemon(t *trial) {
	c := t.startCarrier(overHTTP, simulator.Behaviour{})
	d := t.install(t.crowdedSite(), c.provider())
	d.run("resume", backlogCampaign)
	m := d.start()
	first := c.awaitArrivals(t.scaled(million, 1000) / 10).First
	t.report(duration("start to first send", first.Sub(m.began)))
	t.report(figure{label: "peak memory", value: peakMemory(d.daemon.PID()), unit: megabytes, target: atMost(100)})
	sent := d.stop()
	d.run("pause", backlogCampaign)
	must(d.backlog.verify(c.Arrivals(), sent))
	d.extendBacklog(sent)
}

// idleDaemon has a paused backlog and nothing to send.
func idleDaemon(t *trial) {
	c := t.startCarrier(overHTTP, simulator.Behaviour{})
	d := t.install(t.crowdedSite(), c.provider())
	d.start()
	t.sleep(time.Second)
	m := t.startMeter()
	t.sleep(time.Duration(t.scaled(10, 1)) * time.Second)
	used, elapsed := m.used(), time.Since(m.began).Seconds()
	t.report(figure{label: "idle CPU", value: 100 * used.sender.Seconds() / elapsed, unit: percent, target: atMost(1)})
	if t.backend.server != nil {
		t.report(figure{label: "idle CPU, database", value: 100 * used.database.Seconds() / elapsed, unit: percent})
	}
	expect("messages sent", d.stop()+c.Stats().Arrivals, 0)
	expect("messages in flight", d.counts()[sms.Sending], 0)
}
