package main

import (
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/internal/simulator"
	"smsd/internal/sms"
)

// serve starts a daemon with its server on, and a carrier that withholds its answers.
func (t *trial) serve(s *site) (*smsd, carrier) {
	d, c := httpDrain.install(t, s)
	d.listen()
	d.start()
	return d, c
}

// post queues a list, a message a request, and then lets it go.
func (d *smsd) post(c carrier, l list, fill request) figure {
	rate := d.t.load("intake", d.config.Server.Listen, connections, l.count, fill)
	c.Set(simulator.Behaviour{})
	d.finish(c, l)
	return rate
}

func postOne(n int, req *fasthttp.Request) { postMessages(req, submission(n)) }

// apiIntake is timed as Kannel's sendsms is, while the carrier withholds its answers.
func apiIntake(t *trial) {
	d, c := t.serve(t.newSite())
	t.report(d.post(c, d.newList(httpDrain.count(t)), postOne).over("intake").aim(atLeast(1.5)))
}

func apiWithKeys(t *trial, n int) {
	d, c := t.serve(t.newSite())
	t.report(d.post(c, d.newList(n), func(n int, req *fasthttp.Request) {
		postOne(n, req)
		req.Header.Set("Idempotency-Key", "order-"+strconv.Itoa(n))
	}))
}

func apiWhileSending(t *trial, n int) {
	d, c := t.serve(t.newSite())
	c.Set(simulator.Behaviour{})
	l, m := d.newList(n), t.startMeter()
	t.load("intake", d.config.Server.Listen, connections, n, postOne)
	t.report(m.rate("intake and send", n, c.awaitAll(l)))
	d.finish(c, l)
}

func apiArrays(t *trial, n int) {
	const arraySize, clients = 100, 4
	d, c := t.serve(t.newSite())
	l := d.newList(n - n%arraySize)
	arrays := slices.Collect(slices.Chunk(submissions(l), arraySize))
	rate := t.load("intake", d.config.Server.Listen, clients, len(arrays), func(i int, req *fasthttp.Request) {
		postMessages(req, jsonArray(arrays[i]))
	})
	rate.value, rate.cpu = rate.value*arraySize, rate.cpu.per(arraySize)
	t.report(rate)
	c.Set(simulator.Behaviour{})
	d.finish(c, l)
}

// ask times one request, which must succeed.
func (d *smsd) ask(method, path, body string) timing {
	client := connect(d.config.Server.Listen, 1)
	defer client.CloseIdleConnections()
	var req fasthttp.Request
	postMessages(&req, body)
	req.SetRequestURI(path)
	req.Header.SetMethod(method)
	asked := timing{meter: d.t.startMeter()}
	must(call(client, &req))
	asked.ended = time.Now()
	return asked
}

// apiControl cancels a paused campaign, and retries it.
func apiControl(t *trial, n int) {
	d, _ := t.serve(t.newSite())
	d.run("campaign", "sale", "--paused")
	d.queue(d.newList(n), "--campaign", "sale")
	t.report(d.ask(fasthttp.MethodPost, "/v1/campaigns/sale/cancel", "").rate("cancel", n))
	expect("messages cancelled", d.counts()[sms.Cancelled], n)
	t.report(d.ask(fasthttp.MethodPost, "/v1/retry", `{"state":"cancelled"}`).rate("retry", n))
	expect("messages queued again", d.counts()[sms.Queued], n)
}

func crowdedAPI(t *trial) {
	d, _ := t.serve(t.crowdedSite())
	for _, path := range []string{"/v1/status", "/v1/campaigns", "/v1/campaigns/history", "/v1/messages/7", "/v1/optouts", "/v1/replies", "/metrics"} {
		t.report(duration("GET "+path, d.ask(fasthttp.MethodGet, path, "").took()))
	}
	t.report(duration("POST /v1/retry", d.ask(fasthttp.MethodPost, "/v1/retry", `{"state":"failed"}`).took()))
	expect("messages sent", d.stop(), 0)
}
