package dashboard_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/simulator"
	"smsd/internal/testenv"
)

func TestPauseResumeAndCancel(t *testing.T) {
	t.Parallel()
	c := operator(t)
	c.queue(numbers(3), "text", "Sale", "campaign", "sale", "at", "2036-07-01T09:30")
	contains(t, c.post("/campaign/pause?name=sale").text(), "3 messages paused")
	contains(t, c.get("/").text(), "sale is paused, with 3 messages left")
	contains(t, c.post("/campaign/resume?name=sale").text(), "3 messages scheduled")

	contains(t, c.post("/campaign/cancel?name=sale").text(), "Cancel this campaign? sale has 3 messages waiting")
	equal(t, c.Status("counts.queued"), "3")
	contains(t, c.answer("/campaign/cancel?name=sale").text(), "Cancelled 3 messages.")
	daemontest.Equal(t, strings.Count(c.get("/campaign/export?name=sale&state=cancelled").html, ",cancelled,"), 3)
	daemontest.Equal(t, c.post("/campaign/pause?name=other").status, http.StatusNotFound)
}

func TestRaisingTheBudgetGoesOn(t *testing.T) {
	t.Parallel()
	c := operator(t)
	c.queue(numbers(4), "text", "Sale", "campaign", "sale", "budget", "0.10")
	c.awaitText("/campaign?name=sale", "paused at its budget of 0.10")
	contains(t, c.post("/campaign/rules?name=sale", "budget", "more").text(), "Budget:")
	c.awaitCount("sent", 2)
	c.post("/campaign/rules?name=sale", "budget", "1")
	c.awaitCount("sent", 4)
}

func TestRetryingUnknownMessagesWarnsAndActsOnce(t *testing.T) {
	t.Parallel()
	c := operator(t)
	c.Carrier.Set(simulator.Behaviour{Timeouts: 1})
	c.queue(numbers(1), "text", "Sale", "campaign", "sale")
	c.awaitText("/campaign?name=sale", "Errors by reason Unknown 1")

	const address = "/campaign/retry?name=sale&state=unknown&error=504"
	question := c.get(address)
	contains(t, question.text(), "could be texted twice")
	contains(t, question.text(), "Retry 1 message")
	for range 2 {
		contains(t, c.post(address, "nonce", question.value("nonce")).text(), "Queued 1 message again.")
		c.awaitCount("unknown", 1)
	}
	daemontest.Equal(t, c.Carrier.Stats().Arrivals, 2)
}

func TestAHeldProviderCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	c := stranger(t, daemontest.Start(t, testenv.SQLiteURL(t), priced+`cooldown = "1h"`))
	c.post("/login", "token", daemontest.Token)
	c.Carrier.Set(simulator.Behaviour{WrongPassword: true})
	c.Queue("+12025550100", "Hello")
	c.awaitText("/", "Provider main is held")
	c.Carrier.Set(simulator.Behaviour{})
	c.post("/provider/resume", "name", "main")
	c.awaitCount("sent", 1)
}

func TestOptOuts(t *testing.T) {
	t.Parallel()
	c := operator(t)
	imported := c.upload("/optouts", "stop.csv", "phone\n"+numbers(2)+"12\n").text()
	contains(t, imported, "Added 2 new numbers from 3 rows.")
	contains(t, imported, "Line 4")
	contains(t, c.get("/person?phone=(202)+555-0101").text(), "+12025550101 Opted out")
	lacks(t, c.answer("/optouts/remove?phone=%2B12025550101").text(), "Opted out")
	_, review := c.review(numbers(2), "text", "Sale")
	contains(t, review.text(), "Opted out 1")
}

var nextPage = regexp.MustCompile(`rel="next" href="([^"]*)"`)

func TestPagesHoldEveryItemOnce(t *testing.T) {
	t.Parallel()
	const items = 100 // two full pages, and no empty third
	c := operator(t)
	var messages []string
	for phone := range strings.FieldsSeq(numbers(items)) {
		messages = append(messages, fmt.Sprintf(`{"phone": %q, "campaign": %[1]q, "content": "Hello"}`, phone))
		if err := c.Carrier.Reply(phone, "STOP"); err != nil {
			t.Fatal(err)
		}
	}
	c.Await("the replies", func() bool { return c.Carrier.Stats().Replies == items })
	c.Expect(http.StatusAccepted, "POST /v1/messages", "["+strings.Join(messages, ",")+"]")
	c.awaitCount("suppressed", items)
	c.awaitText("/", "See all 100")
	for _, list := range []string{"/campaigns", "/replies", "/optouts"} {
		first := c.get(list)
		second := c.get(html.UnescapeString(nextPage.FindStringSubmatch(first.html)[1]))
		lacks(t, second.html, `rel="next"`)
		text := first.text() + second.text()
		for phone := range strings.FieldsSeq(numbers(items)) {
			daemontest.Equal(t, strings.Count(text, phone), 1)
		}
	}
}
