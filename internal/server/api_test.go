package server_test

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

func TestEveryOperationNeedsTheToken(t *testing.T) {
	d := start(t, daemontest.Settings)
	routes := []string{"GET /metrics", "GET /v1/openapi.json", "GET /v1/openapi.yaml", "GET /v1/nothing"}
	for path, methods := range gjson.Get(d.Expect(200, "GET /v1/openapi.json", "").Body, "paths").Map() {
		for method := range methods.Map() {
			routes = append(routes, strings.ToUpper(method)+" "+strings.NewReplacer("{", "", "}", "").Replace(path))
		}
	}
	if !slices.Contains(routes, post) || !slices.Contains(routes, "POST /v1/retry") {
		t.Fatalf("the document lists only %v", routes)
	}
	for _, route := range routes {
		for _, wrong := range []string{"", "Bearer ", "Bearer wrong", daemontest.Token, "Bearer " + daemontest.CallbackToken} {
			equal(t, d.Expect(401, route, hello, "Authorization", wrong).Header.Get("WWW-Authenticate"), "Bearer")
		}
		if route != post {
			d.Expect(403, route, "", "Authorization", "Bearer "+daemontest.QueueToken)
		}
	}
	d.Expect(202, post, hello, "Authorization", "bearer "+daemontest.QueueToken)
	for _, open := range []string{"GET /healthz", "GET /readyz", "GET /login"} {
		d.Expect(200, open, "", "Authorization", "")
	}
}

func TestTheDocumentGivesTimesAndMoneyAsTheyAreSent(t *testing.T) {
	document := start(t, daemontest.Settings).Expect(200, "GET /v1/openapi.json", "")
	equal(t, document.Get("components.schemas.Message.properties.[cost.type,send_at.type,send_at.format,state.enum.#]"),
		`["number",["string","null"],"date-time",10]`)
	equal(t, document.Get("components.schemas.Submission.required"), `["phone","content"]`)
	equal(t, document.Get("components.schemas.Status.properties.counts.type"), "object")
}

func TestMistakesGetProblemDetails(t *testing.T) {
	d := start(t, daemontest.Settings)
	for _, c := range []struct {
		route, body string
		status      int
		location    string
	}{
		{"GET /v1/nothing", "", 404, ""},
		{"GET /v1/messages", "", 405, ""},
		{"GET /v1/messages/7", "", 404, ""},
		{"GET /v1/messages/seven", "", 422, "path.id"},
		{"GET /v1/status?campaign=none", "", 404, ""},
		{"GET /v1/status?queue=none", "", 422, "query.queue"},
		{"POST /v1/campaigns/none/pause", "", 404, ""},
		{"POST /v1/retry", `{}`, 422, "body.state"},
		{"POST /v1/retry", `{"state": "sent"}`, 422, "body.state"},
		{"POST /v1/retry", `{"state": "failed", "ids": []}`, 422, "body.ids"},
		{"POST /v1/retry", `{"state": "failed", "queue": "a"}`, 422, "body.queue"},
		{"PATCH /v1/campaigns/a", `{"window": "whenever"}`, 422, "body.window"},
		{"PATCH /v1/campaigns/a", `{"budget": 0.0000001}`, 422, "body.budget"},
		{"POST /v1/optouts", `{"phones": ["` + alice + `", "nobody"]}`, 422, "body.phones[1]"},
		{"GET /v1/optouts?limit=1001", "", 422, "query.limit"},
		{"GET /v1/replies?cursor=abcd", "", 422, "query.cursor"},
	} {
		answer := d.Expect(c.status, c.route, c.body)
		equal(t, answer.Header.Get("Content-Type"), "application/problem+json")
		equal(t, answer.Get("errors.0.location"), c.location)
	}
	equal(t, d.Expect(200, "GET /v1/optouts", "").Get("items"), "[]")
}

func TestAHugeBodyIsRefusedBeforeItIsSent(t *testing.T) {
	d := start(t, daemontest.Settings)
	for route, size := range map[string]int{post: 4<<20 + 1, "POST " + daemontest.Callbacks: 1<<20 + 1} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(d.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: smsd\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", route, daemontest.Token, size)
		status, _ := bufio.NewReader(conn).ReadString('\n')
		contains(t, status, " 413 ")
		conn.Close()
	}
}

func TestCancelAndRetry(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		cancel := "POST /v1/messages/" + d.Expect(202, post, later).Get("id") + "/cancel"
		equal(t, d.Expect(200, cancel, "").Get("state"), "cancelled")
		d.Expect(200, cancel, "")

		d.Carrier.Set(simulator.Behaviour{Decide: func(simulator.Message) simulator.Answer { return simulator.Refuse }})
		id := d.Queue(alice, "Refused at first")
		d.AwaitState(id, sms.Failed)
		d.Carrier.Set(simulator.Behaviour{})
		equal(t, d.Expect(200, "POST /v1/retry", `{"state": "failed"}`).Get("queued"), "1")
		d.AwaitState(id, sms.Sent)
		d.Expect(409, "POST /v1/messages/"+id+"/cancel", "")
	})
}

func TestCampaignsCanBeSteered(t *testing.T) {
	onEachDatabase(t, daemontest.Settings+"price = 0.0079", func(t *testing.T, d *daemontest.Daemon) {
		const path, message = " /v1/campaigns/spring%2F%E6%98%A5", `{"phone": "` + alice + `", "content": "Sale", "campaign": "spring/春"}`
		rules := d.Expect(200, "PATCH"+path, `{"paused": true, "ttl": "1h", "budget": 12.50, "window": "09:00-20:00"}`)
		equal(t, rules.Get("[paused,ttl,budget]"), `["operator","1h0m0s",12.5]`)
		equal(t, d.Expect(200, "PATCH"+path, `{"window": ""}`).Get("[window,budget]"), `["",12.5]`)

		id := d.Expect(202, post, message).Get("id")
		equal(t, d.Expect(200, "GET"+path, "").Get("waiting.0.reason"), "paused")
		d.Expect(200, "POST"+path+"/resume", "")
		equal(t, d.AwaitState(id, sms.Sent).Get("cost"), "0.0079")

		d.Expect(200, "POST"+path+"/pause", "")
		d.Expect(202, post, "["+message+","+message+"]")
		equal(t, d.Expect(200, "POST"+path+"/cancel", "").Get("cancelled"), "2")
		daemontest.Equal(t, d.Carrier.Stats().Arrivals, 1)
	})
}

func TestListsArePaged(t *testing.T) {
	onEachDatabase(t, daemontest.Settings, func(t *testing.T, d *daemontest.Daemon) {
		for _, n := range "31425" {
			d.Expect(200, fmt.Sprintf("PATCH /v1/campaigns/c%c", n), `{"priority": 1}`)
			d.Expect(200, "POST /v1/optouts", fmt.Sprintf(`{"phones": ["202-555-010%c"]}`, n))
			d.Expect(200, "POST "+daemontest.Callbacks, fmt.Sprintf(`{"from": "+1202555010%c", "text": "%[1]c"}`, n))
		}
		pages := func(list, field string) (all string) {
			for cursor := ""; all == "" || cursor != ""; {
				page := d.Expect(200, "GET /v1/"+list+"?limit=2&cursor="+cursor, "")
				all, cursor = all+page.Get("items.#."+field), page.Get("next")
			}
			return strings.NewReplacer(`"`, "", "+1202555010", "").Replace(all)
		}
		equal(t, pages("campaigns", "name"), "[c1,c2][c3,c4][c5]")
		equal(t, pages("replies", "text"), "[5,2][4,1][3]")
		equal(t, d.Expect(200, "GET /v1/replies?from=2025550104", "").Get("items.#.text"), `["4"]`)
		equal(t, d.Expect(200, "GET /v1/optouts/"+alice, "").Get("opted_out"), "true")
		equal(t, d.Expect(200, "DELETE /v1/optouts/"+alice, "").Get("removed"), "1")
		equal(t, pages("optouts", "phone"), "[2,3][4,5]")
	})
}
