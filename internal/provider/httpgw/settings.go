// Package httpgw sends through any HTTP gateway that its settings can describe.
package httpgw

import (
	"cmp"
	"maps"
	"slices"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
)

// Starter is the block that smsd init writes.
const Starter = `url = "${SMS_GATEWAY_URL}"   # gets a JSON POST of {"id", "to", "from", "text"}
rate = "10/s"                # segments; the most that your gateway allows
# sender = "Acme"
# headers = { Authorization = "Bearer ${SMS_GATEWAY_KEY}" }
# fields = { phone = "{{to}}", message = "{{text}}" }   # for other names; see docs/providers.md
`

// Format is the encoding of a request's body.
type Format string

// The formats.
const (
	JSON Format = "json"
	Form Format = "form"
)

// Settings are the keys of type = "http".
type Settings struct {
	URL      string            `toml:"url"`
	Method   string            `toml:"method"`
	Format   Format            `toml:"format"`
	Username string            `toml:"username"`
	Password string            `toml:"password"`
	Headers  map[string]string `toml:"headers"`
	Fields   map[string]string `toml:"fields"`
	Body     string            `toml:"body"` // JSON with placeholders, in place of Fields
	Reply    ReplySettings     `toml:"reply"`
	Callback CallbackSettings  `toml:"callback"`
}

// ReplySettings say how to read the answer to a send. ID, Status, Code and
// Message are JSON paths or, with Pattern, the names of its groups.
type ReplySettings struct {
	Pattern string   `toml:"pattern"`
	ID      string   `toml:"id"`
	Status  string   `toml:"status"`
	Success []string `toml:"success"` // the values of Status that mean accepted
	Code    string   `toml:"code"`    // Status, unless set
	Message string   `toml:"message"`

	// The classes of error, as codes or as statuses such as "HTTP 422".
	Permanent      []string `toml:"permanent"`
	OptedOut       []string `toml:"opted_out"`
	Transient      []string `toml:"transient"`
	Throttled      []string `toml:"throttled"`
	RecipientLimit []string `toml:"recipient_limit"`
	Account        []string `toml:"account"`
	BadSender      []string `toml:"bad_sender"`
	Unknown        []string `toml:"unknown"`
}

// CallbackSettings name the fields of receipts and replies, and the values of Status.
type CallbackSettings struct {
	List   string `toml:"list"` // where the array is, if a callback wraps one
	ID     string `toml:"id"`
	Ref    string `toml:"ref"`
	Status string `toml:"status"`
	Code   string `toml:"code"`
	From   string `toml:"from"`
	To     string `toml:"to"`
	Text   string `toml:"text"`

	Delivered   []string `toml:"delivered"`
	Undelivered []string `toml:"undelivered"`
	Received    []string `toml:"received"` // marks a reply, at gateways whose replies have a status
}

// NewSettings returns the defaults.
func NewSettings() *Settings {
	return &Settings{
		Method: "POST",
		Format: JSON,
		Reply:  ReplySettings{ID: "id"},
		Callback: CallbackSettings{
			ID: "id", Ref: "ref", Status: "status", Code: "error", From: "from", To: "to", Text: "text",
			Delivered:   []string{"delivered"},
			Undelivered: []string{"undelivered", "failed", "rejected", "expired"},
			Received:    []string{"received"},
		},
	}
}

// Validate implements provider.Settings.
func (s *Settings) Validate() error {
	_, requestErr := newLayout(s)
	_, replyErr := newJudge(s.Reply)
	return cmp.Or(httpx.ValidateURL("url", s.URL), requestErr, replyErr)
}

// Open implements provider.Settings.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	layout, err := newLayout(s)
	if err != nil {
		return nil, err
	}
	judge, err := newJudge(s.Reply)
	if err != nil {
		return nil, err
	}
	client, err := httpx.New(s.URL, env, append(layout.constants(), s.Password)...)
	if err != nil {
		return nil, err
	}
	if env.Idempotent {
		layout.headers = append(layout.headers, field{name: "Idempotency-Key", value: value{{slot: slotID}}})
	}
	return &gateway{client: client, layout: layout, judge: judge, callback: s.Callback, callbackURL: env.CallbackURL}, nil
}

func bad(key, problem string) error { return &provider.SettingError{Key: key, Problem: problem} }

func sortedKeys(table map[string]string) []string { return slices.Sorted(maps.Keys(table)) }
