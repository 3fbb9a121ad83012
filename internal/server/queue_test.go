package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/sms"
	"smsd/internal/testenv"
)

const post = "POST /v1/messages"

func TestQueuedMessagesReachTheCarrier(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		answer := d.Expect(202, post, "\uFEFF"+`[
			{"phone": "(202) 555-0101", "content": "A \"b\"\n\ud83d\ude00 订单", "campaign": "shop", "ref": "A17", "sender": "Acme", "priority": 3},
			{"phone": "+12025550102", "content": "Second", "send_at": null, "priority": null, "ref": null}]`)
		first := d.AwaitState(answer.Get("ids.0"), sms.Sent)
		equal(t, first.Get("[phone,campaign,ref,sender,priority,receipt_at]"), `["+12025550101","shop","A17","Acme",3,null]`)
		equal(t, first.Get("content"), "A \"b\"\n😀 订单")
		equal(t, d.AwaitState(answer.Get("ids.1"), sms.Sent).Get("content"), "Second")
		daemontest.Equal(t, d.Carrier.Stats().Received, 2)
	})
}

func TestBadMessagesNameTheirField(t *testing.T) {
	d := start(t, daemontest.Settings)
	with := func(field string) string { return strings.Replace(hello, "}", ", "+field+"}", 1) }
	for _, c := range []struct {
		body     string
		status   int
		location string
	}{
		{``, 400, "body"},
		{`{"phone":`, 400, "body"},
		{hello + hello, 400, "body"},
		{`"hello"`, 400, "body"},
		{`[]`, 400, "body"},
		{strings.Repeat("[", 1<<20), 400, "body"},
		{`{"content": "Hello"}`, 422, "body.phone"},
		{`{"phone": 12025550101, "content": "Hello"}`, 422, "body.phone"},
		{`{"phone": "12", "content": "Hello"}`, 422, "body.phone"},
		{`{"phone": "` + alice + `"}`, 422, "body.content"},
		{strings.Replace(hello, "Hello", "caf\xe9", 1), 422, "body.content"},
		{strings.Replace(hello, "Hello", `\ud83d alone`, 1), 422, "body.content"},
		{with(`"sendat": "2037-01-01T00:00:00Z"`), 422, "body.sendat"},
		{with(`"phone": "+12025550102"`), 422, "body.phone"},
		{with(`"priority": 1.5`), 422, "body.priority"},
		{with(`"priority": "1"`), 422, "body.priority"},
		{with(`"send_at": "2037-01-01 09:00"`), 422, "body.send_at"},
		{with(`"expires_at": "2040-01-01T00:00:00Z"`), 422, "body.expires_at"},
		{`[` + hello + `, null]`, 422, "body[1]"},
		{`[` + hello + `, ` + with(`"ref": 7`) + `]`, 422, "body[1].ref"},
		{`[` + hello + `, ` + with(`"timezone": "Mars"`) + `]`, 422, "body[1].timezone"},
		{`[` + strings.Repeat(hello+",", 1000) + hello + `]`, 413, ""},
	} {
		answer := d.Expect(c.status, post, c.body)
		equal(t, answer.Header.Get("Content-Type"), "application/problem+json")
		equal(t, answer.Get("errors.0.location"), c.location)
	}
	equal(t, d.Status("campaigns.#"), "0")
}

func TestARepeatGetsTheFirstAnswer(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		const national = `{"phone": "202 555 0101", "content": "Hello"}`
		key := []string{"Idempotency-Key", "order-17"}
		var answers [20]daemontest.Answer
		var clients sync.WaitGroup
		for i := range answers {
			clients.Go(func() { answers[i] = d.Do(post, national, key...) })
		}
		clients.Wait()
		first := answers[0]
		d.AwaitState(first.Get("id"), sms.Sent)
		reordered := d.Do(post, `{"content":"Hello","phone":"202 555 0101"}`, key...)
		d.Reload(daemontest.With(`region = "US"`, ""))
		d.Expect(422, post, national, "Idempotency-Key", "new")
		for _, answer := range append(answers[:], reordered, d.Do(post, national, key...)) {
			equal(t, fmt.Sprint(answer.Status, answer.Body), fmt.Sprint(202, first.Body))
		}
		equal(t, d.Status("counts.[queued,sending,sent]"), "[0,0,1]")

		equal(t, d.Expect(422, post, hello, key...).Get("errors.0.location"), "header.Idempotency-Key")
		d.Expect(422, post, "["+national+"]", key...)
		d.Expect(422, post, hello, "Idempotency-Key", "")
		d.Expect(422, post, hello, "Idempotency-Key", strings.Repeat("k", 256))
		other := d.Expect(202, post, hello, append(key, "Authorization", "Bearer "+daemontest.QueueToken)...)
		if other.Body == first.Body {
			t.Error("another token's key got this token's answer")
		}
	})
}

func TestAFullQueueSaysWhenToTryAgain(t *testing.T) {
	d := start(t, daemontest.With("[messages]", "[messages]\nmax_queued = 1"))
	first := d.Expect(202, post, later, "Idempotency-Key", "a")
	equal(t, d.Expect(429, post, later, "Idempotency-Key", "b").Header.Get("Retry-After"), "1")
	equal(t, d.Expect(202, post, later, "Idempotency-Key", "a").Body, first.Body)
	d.Expect(200, "POST /v1/messages/"+first.Get("id")+"/cancel", "")
	d.Await("room", func() bool { return d.Do(post, later, "Idempotency-Key", "b").Status == http.StatusAccepted })
}

func TestALostDatabaseIsA503ThatShowsNothing(t *testing.T) {
	t.Parallel()
	database, err := url.Parse(testenv.MySQLURL(t))
	if err != nil {
		t.Fatal(err)
	}
	proxy := testenv.NewProxy(database.Host)
	t.Cleanup(proxy.Close)
	database.Host = proxy.Addr()
	d := daemontest.Start(t, database.String(), daemontest.Settings)
	d.Expect(200, "GET /readyz", "")

	proxy.Cut()
	for route, body := range map[string]string{
		post: hello, "GET /v1/status": "", "GET /readyz": "", "POST " + daemontest.Callbacks: `{"from": "` + alice + `", "text": "STOP"}`,
	} {
		if answer := d.Expect(503, route, body); strings.Contains(answer.Body, "127.0.0.1") || strings.Contains(answer.Body, "mysql") {
			t.Errorf("%s shows the database: %s", route, answer.Body)
		}
	}
	d.Expect(200, "GET /healthz", "")
	contains(t, d.Expect(200, "GET /metrics", "").Body, "smsd_database_up 0")
	contains(t, d.Log(), "cannot answer API requests")

	proxy.Restore()
	d.AwaitState(d.Queue(alice, "Back"), sms.Sent)
	equal(t, d.Status("counts.sent"), "1")
}
