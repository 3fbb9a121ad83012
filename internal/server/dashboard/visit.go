package dashboard

import (
	"context"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"smsd/internal/app"
)

const (
	maxForm = 256 << 10
	// stallLimit is how long a transfer of any size may make no progress.
	stallLimit = time.Minute
)

// visit is one request, under the settings that were in force when it came.
type visit struct {
	w        http.ResponseWriter
	r        *http.Request
	ctx      context.Context
	app      *app.App
	pages    map[string]*template.Template
	signedIn bool
}

// readForm leaves a multipart body unread, for the handler to stream.
func (v *visit) readForm() error {
	if !strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/") {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm)
	}
	if v.r.ParseForm() != nil {
		return problem{http.StatusBadRequest, "That form is too large or was damaged on the way, so nothing was done."}
	}
	return nil
}

// field is a value from the form or the query, without the spaces around it.
func (v *visit) field(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

// polling reports whether the page's script is refreshing it, rather than a person opening it.
func (v *visit) polling() bool { return v.r.Header.Get("X-Refresh") != "" }

// takeTime lifts the server's deadline, for work that grows with a file or a campaign.
func (v *visit) takeTime() { v.writeBy(time.Time{}) }

func (v *visit) writeBy(deadline time.Time) {
	_ = http.NewResponseController(v.w).SetWriteDeadline(deadline) // a writer that has no deadlines needs none lifted
}

func (v *visit) readBy(deadline time.Time) {
	_ = http.NewResponseController(v.w).SetReadDeadline(deadline) // as in writeBy
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// setCookie deletes the cookie if life is negative.
func (v *visit) setCookie(name, value string, life time.Duration) {
	// Behind a proxy that ends TLS, the browser's Origin tells which scheme it sees.
	secure := v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://")
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
	})
}

// notice is the outcome of an action, shown once on the next page.
type notice struct {
	Text string
	Bad  bool
}

const noticeCookie = "smsd_notice"

// report goes to a page that says how an action went, so that a reload repeats nothing.
func (v *visit) report(to, success string, err error) error {
	const longest = 300 // letters, so that it fits a cookie
	kind, text := "ok", []rune(success)
	if err != nil {
		p, expected := explain(err)
		if !expected {
			return err
		}
		kind, text = "bad", []rune(p.text)
	}
	v.setCookie(noticeCookie, kind+":"+url.QueryEscape(string(text[:min(len(text), longest)])), time.Minute)
	return v.redirect(to)
}

func (v *visit) takeNotice() notice {
	cookie, err := v.r.Cookie(noticeCookie)
	if err != nil || v.polling() {
		return notice{}
	}
	v.setCookie(noticeCookie, "", -time.Second)
	kind, escaped, _ := strings.Cut(cookie.Value, ":")
	text, _ := url.QueryUnescape(escaped) // a damaged one is empty
	return notice{text, kind == "bad"}
}
