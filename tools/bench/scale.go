package main

import (
	"bytes"
	"fmt"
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

func manyCampaigns(t *trial) {
	d, c := httpDrain.install(t, t.newSite())
	l := d.newList(httpDrain.count(t))
	insert(d.connect(), l, t.scaled(1000, 10))
	d.start()
	t.await(func() bool { return d.countRows(`sms WHERE lane = 0`) == 0 }) // checked, as imported rows are
	t.reportAgainstSmall(c.release(l, 0))
	d.finish(c, l)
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
