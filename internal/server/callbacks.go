package server

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/rs/zerolog"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/logs"
	"smsd/internal/provider"
)

// mailbox takes one provider's callbacks.
type mailbox struct {
	name     string
	receiver provider.Receiver
	token    secret
	provable bool // by a token or a signature
	trouble  *logs.Trouble
}

// callbackResult is a label of smsd_callbacks_total.
type callbackResult string

const (
	stored     callbackResult = "stored"
	forged     callbackResult = "forged"
	unreadable callbackResult = "unreadable"
	postponed  callbackResult = "postponed"
)

var (
	errNoProof    = errors.New("this provider's callbacks are not signed, so it takes none without a callback_token")
	errWrongToken = errors.New("the path does not end in this provider's callback_token")
	errUnreadable = errors.New("a callback was not in this provider's format")
)

func mailboxesOf(cfg *config.Config, providers map[string]provider.Provider, log zerolog.Logger) map[string]*mailbox {
	mailboxes := map[string]*mailbox{}
	for _, p := range cfg.Providers {
		if receiver, ok := providers[p.Name].(provider.Receiver); ok {
			mailboxes[p.Name] = &mailbox{
				name: p.Name, receiver: receiver, token: secretOf(p.CallbackToken), provable: p.CallbackToken != "" || receiver.Signed(),
				trouble: logs.NewTrouble(log.With().Str("sms.provider", p.Name).Logger(), "accept callbacks"),
			}
		}
	}
	return mailboxes
}

func (s *Server) callback(w http.ResponseWriter, r *http.Request) {
	now := s.settings.Load()
	box := now.mailboxes[r.PathValue("name")]
	if box == nil {
		s.refuse(w, huma.Error404NotFound("no provider takes callbacks at this path"))
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		s.refuse(w, huma.Error405MethodNotAllowed("a callback is a GET or a POST"))
		return
	}
	result, err := box.take(w, r, now.app)
	s.metrics.callbacks.WithLabelValues(box.name, string(result)).Inc()
	switch result {
	case stored:
		box.receiver.Acknowledge(w)
	case forged:
		s.refuse(w, huma.Error403Forbidden(err.Error()))
	case postponed:
		s.refuse(w, retryLater(huma.Error503ServiceUnavailable("the callback is not stored; send it again")))
	case unreadable:
		s.refuse(w, err)
		err = errUnreadable // the cause may quote a number
	}
	box.trouble.Report(err)
}

// take stores a callback if it is genuine.
func (m *mailbox) take(w http.ResponseWriter, r *http.Request, a *app.App) (callbackResult, error) {
	if !m.provable {
		return forged, errNoProof
	}
	if !m.token.equals(secretOf(r.PathValue("token"))) {
		return forged, errWrongToken
	}
	body, err := readBody(w, r, maxCallbackBody)
	if err != nil {
		return unreadable, err
	}
	inbound, err := m.receiver.ParseCallback(r, body)
	switch {
	case errors.Is(err, provider.ErrForged):
		return forged, provider.ErrForged
	case errors.Is(err, provider.ErrTryLater):
		return postponed, err
	case err != nil:
		return unreadable, huma.Error400BadRequest(err.Error())
	}
	if err := a.Receive(r.Context(), m.name, inbound); err != nil {
		return postponed, err
	}
	return stored, nil
}
