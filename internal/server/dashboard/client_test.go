package dashboard_test

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
	"smsd/internal/testenv"
)

var (
	equal    = daemontest.Equal[string]
	contains = daemontest.Contains
	priced   = daemontest.Settings + "price = 0.05\n"
)

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in %.3000s", part, text)
	}
}

// client uses the dashboard as a browser with no script would.
type client struct {
	*daemontest.Daemon
	t    *testing.T
	http http.Client
}

func start(t *testing.T) *daemontest.Daemon {
	t.Helper()
	return daemontest.Start(t, testenv.SQLiteURL(t), priced)
}

func stranger(t *testing.T, d *daemontest.Daemon) *client {
	jar, _ := cookiejar.New(nil) // it has no error without options
	return &client{d, t, http.Client{Jar: jar}}
}

func operator(t *testing.T) *client {
	t.Helper()
	c := stranger(t, start(t))
	equal(t, c.post("/login", "token", daemontest.Token).address, "/")
	return c
}

// page is where a request ended up, after any redirects.
type page struct {
	status        int
	address, html string
	header        http.Header
}

var tags = regexp.MustCompile(`<[^>]*>`)

func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.html, " "))), " ")
}

// value reads an input field.
func (p page) value(name string) string {
	if found := regexp.MustCompile(`name="` + name + `"[^>]* value="([^"]*)"`).FindStringSubmatch(p.html); found != nil {
		return html.UnescapeString(found[1])
	}
	return ""
}

func (c *client) send(method, address string, body io.Reader, headers ...string) page {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+address, body)
	if err != nil {
		return page{html: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	if err != nil {
		return page{html: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return page{html: err.Error()}
	}
	return page{response.StatusCode, response.Request.URL.RequestURI(), string(text), response.Header}
}

func (c *client) get(address string) page { return c.send(http.MethodGet, address, nil) }

const formType = "application/x-www-form-urlencoded"

// post takes names and values in turn.
func (c *client) post(address string, fields ...string) page {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return c.send(http.MethodPost, address, strings.NewReader(form.Encode()), "Content-Type", formType)
}

func (c *client) upload(address, name, content string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name) // a buffer does not fail
	fmt.Fprint(file, content)
	form.Close()
	return c.send(http.MethodPost, address, &body, "Content-Type", form.FormDataContentType())
}

// review uploads a list and fills in the form. It returns the draft's address and the page that follows.
func (c *client) review(list string, fields ...string) (string, page) {
	draft := c.upload("/new", "list.csv", list).address
	return draft, c.post(draft, fields...)
}

func (c *client) queue(list string, fields ...string) {
	c.t.Helper()
	draft, review := c.review(list, fields...)
	queued := c.post(draft+"/confirm", "review", review.value("review"))
	contains(c.t, queued.text(), "Queued")
}

// answer says yes to the question at an address.
func (c *client) answer(address string) page {
	return c.post(address, "nonce", c.get(address).value("nonce"))
}

func (c *client) awaitCount(state string, n int) {
	c.t.Helper()
	c.Await(fmt.Sprint(n, " ", state), func() bool { return c.Status("counts."+state) == fmt.Sprint(n) })
}

func (c *client) awaitText(address, text string) {
	c.t.Helper()
	c.Await(text, func() bool { return strings.Contains(c.get(address).text(), text) })
}

func numbers(n int) string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "+120255501%02d\n", i)
	}
	return list.String()
}
