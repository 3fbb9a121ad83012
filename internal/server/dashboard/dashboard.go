// Package dashboard serves smsd's web pages. They are rendered on the server
// from the reports and actions of package app, and load nothing from other hosts.
package dashboard

import (
	"errors"
	"html/template"
	"net/http"

	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

type dashboard struct {
	current func() *app.App
	log     zerolog.Logger
	pages   map[string]*template.Template
	monitor monitor
	drafts  drafts
	answers answers
}

// New returns the dashboard, to be mounted at the root. It calls current for
// each request, so it follows a reload, and it does no work between requests.
func New(current func() *app.App, log zerolog.Logger) http.Handler {
	d := &dashboard{current: current, log: log, pages: parsePages()}
	mux := http.NewServeMux()
	mux.Handle("GET /assets/{file}", assets())
	mux.Handle("GET /login", d.open(loginPage))
	mux.Handle("POST /login", d.open(login))
	for pattern, handle := range map[string]handler{
		"/":                     func(*visit) error { return missing("There is no page at this address.") },
		"POST /logout":          logout,
		"GET /{$}":              d.overview,
		"POST /provider/resume": d.liftHolds,

		"GET /campaigns":        d.campaigns,
		"GET /campaign":         d.campaign,
		"GET /campaign/export":  export,
		"POST /campaign/pause":  d.setPaused(true),
		"POST /campaign/resume": d.setPaused(false),
		"POST /campaign/rules":  d.changeRules,
		"GET /campaign/cancel":  d.askToCancel,
		"POST /campaign/cancel": d.once(cancel, campaignPage),
		"GET /campaign/retry":   d.askToRetry,
		"POST /campaign/retry":  d.once(retry, campaignPage),

		"GET /new":               uploadPage,
		"POST /new":              d.receiveList,
		"GET /new/{id}":          d.withDraft(composePage),
		"POST /new/{id}":         d.withDraft(saveDraft),
		"POST /new/{id}/preview": d.preview,
		"GET /new/{id}/review":   d.withDraft(reviewed(reviewPage)),
		"GET /new/{id}/rejects":  d.withDraft(reviewed(downloadRejects)),
		"POST /new/{id}/test":    d.withDraft(reviewed(sendTest)),
		"POST /new/{id}/confirm": d.withDraft(reviewed(d.confirm)),
		"POST /new/{id}/discard": d.withDraft(d.discard),

		"GET /person":          person,
		"GET /replies":         replies,
		"GET /optouts":         optOuts,
		"POST /optouts":        importOptOuts,
		"POST /optouts/add":    addOptOut,
		"GET /optouts/remove":  askToRemoveOptOut,
		"POST /optouts/remove": d.once(removeOptOut, personPage),
	} {
		mux.Handle(pattern, d.open(signedIn(handle)))
	}
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(d.open(func(*visit) error {
		return problem{http.StatusForbidden, "That request came from another site, so nothing was done."}
	}))
	return withHeaders(protection.Handler(mux))
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// handler answers a request, or returns an error before it has written anything.
type handler func(*visit) error

func (d *dashboard) open(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{w: w, r: r, ctx: r.Context(), app: d.current(), pages: d.pages}
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err == nil || v.ctx.Err() != nil {
			return
		}
		p, expected := explain(err)
		if !expected {
			d.log.Error().Err(err).Str("page", r.Pattern).Msg("dashboard request failed")
		}
		if err := v.renderStatus(p.status, "error", http.StatusText(p.status), p.text); err != nil {
			http.Error(w, p.text, p.status)
		}
	})
}

// problem is an error in words meant for the person at the browser.
type problem struct {
	status int
	text   string
}

func (p problem) Error() string { return p.text }

func missing(text string) error { return problem{http.StatusNotFound, text} }
func mistake(text string) error { return problem{http.StatusUnprocessableEntity, text} }

// explain words an error for a page. It is expected unless it is the database's or the system's.
func explain(err error) (p problem, expected bool) {
	if p, ok := errors.AsType[problem](err); ok {
		return p, true
	}
	_, rejected := errors.AsType[*sms.Rejection](err)
	switch {
	case errors.Is(err, app.ErrNotFound):
		return problem{http.StatusNotFound, sentence(err.Error())}, true
	case errors.Is(err, app.ErrInvalid), rejected:
		return problem{http.StatusUnprocessableEntity, sentence(err.Error())}, true
	case errors.Is(err, outbox.ErrQueueFull):
		return problem{http.StatusServiceUnavailable, "The queue is full, so nothing was queued. Try again when more of it has been sent."}, true
	default:
		return problem{http.StatusInternalServerError, "smsd could not finish that, most likely because its database is out of reach. Try again in a moment; the daemon's log has the cause."}, false
	}
}
