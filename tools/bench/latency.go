package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/tools/internal/rig"
)

func insertLatency(t *trial) {
	d, c := t.prompt(overHTTP)
	db := d.connect()
	d.latency(c, func(n int) { insert(db, list{n, 1, rig.Text}, oneCampaign) })
}

func postLatency(t *trial) {
	d, c := t.prompt(overHTTP)
	d.listen()
	client := &fasthttp.HostClient{Addr: d.config.Server.Listen, ReadTimeout: silence}
	d.latency(c, func(n int) {
		var req fasthttp.Request
		postMessages(&req, submission(n))
		must(call(client, &req))
	})
}

// latency times single messages from just before they are handed to an idle daemon until they arrive.
func (d *smsd) latency(c carrier, submit func(person int)) {
	l := d.newList(d.t.scaled(20, 3))
	d.start()
	d.t.sleep(500 * time.Millisecond)
	var waits []time.Duration
	for n := range l.people() {
		d.t.sleep(rand.N(300 * time.Millisecond)) // out of step with any polling
		began := time.Now()
		submit(n)
		waits = append(waits, c.awaitArrivals(len(waits)+1).Last.Sub(began))
	}
	d.finish(c, l)
	slices.Sort(waits)
	d.t.report(duration("median to carrier", waits[len(waits)/2]))
	d.t.report(duration("longest to carrier", waits[len(waits)-1]))
}
