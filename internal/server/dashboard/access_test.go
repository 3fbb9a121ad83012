package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"smsd/internal/daemon/daemontest"
)

func TestOnlyTheLoginPageIsOpen(t *testing.T) {
	t.Parallel()
	c := stranger(t, start(t))
	for _, address := range []string{"/", "/campaigns", "/campaign/export?name=default", "/new", "/person?phone=1", "/replies", "/optouts", "/templates/login.html"} {
		contains(t, c.get(address).text(), "Sign in to smsd")
	}
	equal(t, c.post("/optouts/add", "phone", "+12025550100").address, "/login")
	equal(t, c.upload("/new", "list.csv", numbers(1)).address, "/login")
	daemontest.Equal(t, c.get("/assets/style.css").status, http.StatusOK)
	contains(t, c.get("/login").header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestOnlyTheMainTokenSignsIn(t *testing.T) {
	t.Parallel()
	c := stranger(t, start(t))
	for _, token := range []string{"", "wrong", daemontest.QueueToken, daemontest.CallbackToken, daemontest.Token + "\x00"} {
		daemontest.Equal(t, c.post("/login", "token", token).status, http.StatusForbidden)
		equal(t, c.get("/").address, "/login")
	}
	login := c.get("/campaigns?q=sale")
	equal(t, c.post("/login", "token", " "+daemontest.Token+"\n", "next", login.value("next")).address, "/campaigns?q=sale")
	c.post("/logout")
	equal(t, c.get("/").address, "/login")
}

func signIn(d *daemontest.Daemon, next string, headers ...string) http.Header {
	form := url.Values{"token": {daemontest.Token}, "next": {next}}
	return d.Expect(http.StatusSeeOther, "POST /login", form.Encode(), append(headers, "Content-Type", formType)...).Header
}

func TestSigningInNeverLeadsToAnotherSite(t *testing.T) {
	t.Parallel()
	d := start(t) // its client follows no redirect
	for next, want := range map[string]string{
		"https://example.invalid/x": "/x", "//example.invalid": "/", "///example.invalid": "/example.invalid",
		`/\example.invalid`: "/%5Cexample.invalid", "/\t/example.invalid": "/",
	} {
		equal(t, signIn(d, next).Get("Location"), want)
	}
}

func TestASessionHoldsOnEveryDaemonUntilTheTokenChanges(t *testing.T) {
	t.Parallel()
	first, second := start(t), start(t)
	cookie, err := http.ParseSetCookie(signIn(first, "/").Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, daemontest.Token) {
		t.Fatalf("unsafe cookie %v: %v", cookie, err)
	}
	contains(t, signIn(first, "/", "Origin", "https://sms.example", "Sec-Fetch-Site", "same-origin").Get("Set-Cookie"), "; Secure")

	session := cookie.Name + "=" + cookie.Value
	second.Expect(http.StatusOK, "GET /", "", "Cookie", session)
	second.Expect(http.StatusSeeOther, "GET /", "", "Cookie", cookie.Name+"=9"+cookie.Value) // a later expiry
	second.Reload(daemontest.With(daemontest.Token, "another-secret"))
	second.Expect(http.StatusSeeOther, "GET /", "", "Cookie", session)
}

func TestPostsFromOtherSitesDoNothing(t *testing.T) {
	t.Parallel()
	c := operator(t)
	add := func(header, value string) int {
		return c.send(http.MethodPost, "/optouts/add", strings.NewReader("phone=2025550100"), "Content-Type", formType, header, value).status
	}
	daemontest.Equal(t, add("Sec-Fetch-Site", "cross-site"), http.StatusForbidden)
	daemontest.Equal(t, add("Sec-Fetch-Site", "same-site"), http.StatusForbidden)
	daemontest.Equal(t, add("Origin", "https://example.invalid"), http.StatusForbidden)
	lacks(t, c.get("/optouts").text(), "+12025550100")
	daemontest.Equal(t, add("Sec-Fetch-Site", "same-origin"), http.StatusOK)
	contains(t, c.get("/optouts").text(), "+12025550100")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `'><i>x</i>&{{.}}`
	c := operator(t)
	compose := c.upload("/new", "'><i>.csv", fmt.Sprintf("phone,%[1]s\n+12025550100,%[1]s\n%[1]s,x\n", markup))
	fields := []string{"text_column", markup, "campaign", "../" + markup + "#?"}
	preview := c.post(compose.address+"/preview", fields...)
	review := c.post(compose.address, fields...)
	campaign := c.post(compose.address+"/confirm", "review", review.value("review"))
	if err := c.Carrier.Reply("+12025550100", markup); err != nil {
		t.Fatal(err)
	}
	c.awaitText("/replies", markup)
	for _, p := range []page{
		compose, preview, review, campaign, c.get("/"), c.get("/campaigns"), c.get("/replies"), c.get("/person?phone=2025550100"),
		c.get(strings.Replace(campaign.address, "?", "/cancel?", 1)), c.get("/person?phone=" + url.QueryEscape(markup)),
	} {
		contains(t, p.text(), markup)
		lacks(t, p.html, "<i>")
	}
}
