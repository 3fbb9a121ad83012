package main

import (
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/valyala/fasthttp"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

// receiptIntake posts a receipt, with the provider's id alone, for each message
// of a drain, over as many connections as the drain had.
func receiptIntake(t *trial) {
	d, c := t.prompt(overHTTP)
	d.listen()
	d.config.Providers[0].CallbackToken = token
	l := d.newList(httpDrain.count(t))
	d.queue(l)
	d.start()
	c.awaitAll(l)
	t.await(func() bool { return d.countRows("sms") == 0 })
	arrivals := c.Arrivals()
	rate := t.load("receipts", d.config.Server.Listen, t.session.concurrencyOver(overHTTP), len(arrivals), func(i int, req *fasthttp.Request) {
		postJSON(req, "/callbacks/http/"+token, `{"id":"`+arrivals[i].ProviderID+`","status":"delivered"}`)
	})
	t.report(rate.over("drain").aim(atLeast(1)))
	d.finish(c, l)
	expect("messages delivered", d.counts()[sms.Delivered], l.count)
}

// smppReceipts times sending and receipts together, as they share the bind.
func smppReceipts(t *trial, n int) {
	d, c := t.prompt(overSMPP)
	c.Set(simulator.Behaviour{Receipts: true})
	l := d.newList(n)
	d.queue(l)
	m := d.start()
	c.await(func(s simulator.Stats) bool { return s.Receipts >= n })
	t.await(func() bool { return d.countRows("sms")+d.countRows("sms_receipt") == 0 }) // some overtake their message's record
	t.report(m.rate("start to delivered", n, time.Now()))
	d.finish(c, l)
	expect("messages delivered", d.counts()[sms.Delivered], n)
}

// insert adds rows as an application would.
func insert(db *sql.DB, l list, campaignOf func(person int) int) {
	for people := range slices.Chunk(slices.Collect(l.people()), 250) {
		var values []any
		for _, n := range people {
			values = append(values, rig.Phone(n), l.text(n), "shop-"+strconv.Itoa(campaignOf(n)))
		}
		get(db.Exec(`INSERT INTO sms (phone, content, campaign) VALUES (?, ?, ?)`+strings.Repeat(`, (?, ?, ?)`, len(people)-1), values...))
	}
}

func oneCampaign(int) int { return 0 }

// plainInserts leaves the daemon to check the rows as well as send them.
func plainInserts(t *trial, n int) {
	d, c := t.prompt(overHTTP)
	l := d.newList(n)
	insert(d.connect(), l, oneCampaign)
	t.report(d.send(c, l))
}

func redisIntake(t *trial, n int) {
	const key = "sms"
	port := testenv.FreePort()
	t.startServer(loopback(port), "redis-server", "--bind", "127.0.0.1", "--port", strconv.Itoa(port), "--save", "")
	client := redis.NewClient(&redis.Options{Addr: loopback(port)})
	defer client.Close()

	d, c := httpDrain.install(t, t.newSite())
	d.config.Redis = []rig.Redis{{URL: "redis://" + loopback(port), List: key}}
	l := d.newList(n)
	must(client.RPush(t.ctx, key, submissions(l)).Err())
	m := d.start()
	c.awaitArrivals(1)
	t.await(func() bool { return get(client.LLen(t.ctx, key).Result()) == 0 && d.countRows("sms") >= n })
	t.report(m.rate("start and intake", n, time.Now()))
	c.Set(simulator.Behaviour{})
	d.finish(c, l)
}
