package dashboard_test

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"smsd/internal/daemon/daemontest"
)

func TestConfirmingManyTimesQueuesOnce(t *testing.T) {
	t.Parallel()
	c := operator(t)
	draft, review := c.review(numbers(20), "text", "Open today", "allow_repeats", "on")
	var clicks sync.WaitGroup
	for range 5 {
		clicks.Go(func() {
			contains(t, c.post(draft+"/confirm", "review", review.value("review")).address, "/campaign?name=list-")
		})
	}
	clicks.Wait()
	contains(t, c.post(draft, "text", "Open today", "allow_repeats", "on").address, "/campaign?name=list-")
	c.awaitCount("queued", 0)
	c.awaitCount("sending", 0)
	equal(t, c.Status("counts.sent"), "20")
}

func TestOnlyWhatWasReviewedIsQueued(t *testing.T) {
	t.Parallel()
	c := operator(t)
	draft, first := c.review(numbers(2), "text", "Half price")
	second := c.post(draft, "text", "Full\r\nprice")
	contains(t, c.post(draft+"/confirm", "review", first.value("review")).text(), "nothing was queued")
	equal(t, c.Status("campaigns.#"), "0")

	for range 2 {
		c.post(draft+"/test", "phone", "(415) 555-0199", "nonce", second.value("nonce"))
	}
	c.post(draft+"/confirm", "review", second.value("review"))
	c.awaitCount("queued", 0)
	c.awaitCount("sending", 0)
	daemontest.Equal(t, len(c.Carrier.Arrivals()), 3)
	for _, arrival := range c.Carrier.Arrivals() {
		equal(t, arrival.Text, "Full\nprice")
	}

	_, again := c.review(numbers(2), "text", "Full\r\nprice")
	contains(t, again.text(), "Repeats an earlier row or import 2")
	lacks(t, again.html, `id="confirm"`)
}

func TestTheStartIsInTheChosenZone(t *testing.T) {
	t.Parallel()
	c := operator(t)
	draft, review := c.review(numbers(1), "text", "Sale", "at", "2036-07-01T09:30", "zone", "America/New_York")
	contains(t, review.text(), "Tuesday 1 July 2036 at 09:30 (America/New York)")
	campaign := c.post(draft+"/confirm", "review", review.value("review"))
	contains(t, campaign.html, `datetime="2036-07-01T13:30:00`)
	contains(t, campaign.text(), "1 message scheduled")
}

func TestAMistakeIsNamedAndTheFormKept(t *testing.T) {
	t.Parallel()
	c := operator(t)
	draft := c.upload("/new", "list.csv", "phone,order\n+12025550100,A1\n").address
	for _, mistake := range []struct{ field, value, want string }{
		{"text", "", "Write the message"},
		{"text", "Order {{total}}", "total"},
		{"at", "2020-01-01T09:00", "has passed"},
		{"at", "2036-03-09T02:30", "the clocks go forward"},
		{"zone", "Atlantis", "Time zone:"},
		{"window", "mornings", "Sending hours:"},
		{"budget", "lots", "Budget:"},
	} {
		p := c.post(draft, "text", "Ready", "sender", "Bakery", "zone", "America/New_York", mistake.field, mistake.value)
		daemontest.Equal(t, p.status, http.StatusUnprocessableEntity)
		_, alert, _ := strings.Cut(p.html, `role="alert">`)
		alert, _, _ = strings.Cut(alert, "</p>")
		contains(t, alert, mistake.want)
		equal(t, p.value("sender"), "Bakery")
	}
	contains(t, c.upload("/new", "empty.csv", "").text(), "empty.csv: ")
	contains(t, c.post("/new").text(), "Choose a file first.")
}

func TestChoosingAnEncodingOrASheet(t *testing.T) {
	t.Parallel()
	c := operator(t)
	compose := c.upload("/new", "list.csv", "phone;text\n+12025550100;Caf\xe9 ouvert\n")
	contains(t, compose.text(), "name its encoding with “Encoding”")
	contains(t, c.post(compose.address, "encoding", "windows-1252", "reread", "1").text(), "To +12025550100 Café ouvert")

	book := excelize.NewFile()
	defer book.Close()
	_, err := book.NewSheet("North")
	for i, sheet := range book.GetSheetList() {
		for cell, value := range map[string]string{"A1": "phone", "B1": "text", "A2": fmt.Sprint("+1202555010", i), "B2": "From " + sheet} {
			err = cmp.Or(err, book.SetCellStr(sheet, cell, value))
		}
	}
	saved, saveErr := book.WriteToBuffer()
	if err = cmp.Or(err, saveErr); err != nil {
		t.Fatal(err)
	}
	draft := c.upload("/new", "shops.xlsx", saved.String()).address
	contains(t, c.post(draft, "sheet", "North", "reread", "1").text(), "To +12025550101 From North")
}

func TestBadRowsCanBeDownloaded(t *testing.T) {
	t.Parallel()
	c := operator(t)
	draft, review := c.review("phone,note\n+12025550100,a\n4.47700E+11,=1+1\n", "text", "Ready")
	contains(t, review.text(), "Line 3")
	rejects := c.get(draft + "/rejects")
	equal(t, rejects.header.Get("Content-Disposition"), "attachment; filename=list-rejected.csv")
	contains(t, rejects.html, "'=1+1")
	lacks(t, rejects.html, "2025550100")
}

func TestUploadsAreBoundedAndLeaveNothing(t *testing.T) {
	c, dir := operator(t), t.TempDir()
	t.Setenv("TMPDIR", dir)
	oldest, newest := c.upload("/new", "list.csv", numbers(1)).address, ""
	for range 16 {
		newest = c.upload("/new", "list.csv", numbers(1)).address
	}
	daemontest.Equal(t, c.get(oldest).status, http.StatusNotFound)
	contains(t, c.post(newest+"/discard").text(), "Discarded list.csv.")
	contains(t, c.get(newest).text(), "upload the file again")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left in the temporary folder: %v %v", left, err)
	}

	// The refusal comes before any of the body has been sent.
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	session, _, _ := strings.Cut(signIn(c.Daemon, "/").Get("Set-Cookie"), ";")
	fmt.Fprintf(conn, "POST /new HTTP/1.1\r\nHost: smsd\r\nCookie: %s\r\nContent-Type: multipart/form-data; boundary=x\r\nContent-Length: %d\r\n\r\n", session, 257<<20)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	contains(t, response.Header.Get("Set-Cookie"), "larger+than+256+MiB")
}
