package httpx

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"

	"smsd/internal/provider"
)

// The content types of a request's body.
const (
	JSON = "application/json"
	Form = "application/x-www-form-urlencoded"
)

// Request starts as an empty POST to the client's URL.
type Request struct {
	Header fasthttp.RequestHeader
	Target []byte // the path and query
	Body   []byte
}

// AddQuery adds a field to the query.
func (r *Request) AddQuery(name string, value []byte) {
	separator := byte('?')
	if bytes.IndexByte(r.Target, '?') >= 0 {
		separator = '&'
	}
	r.Target = appendField(append(r.Target, separator), name, value)
}

// AddForm adds a field to a form-encoded body.
func (r *Request) AddForm(name string, value []byte) {
	if len(r.Body) > 0 {
		r.Body = append(r.Body, '&')
	}
	r.Body = appendField(r.Body, name, value)
}

// SetForm makes the body a form of the fields that have a value.
func (r *Request) SetForm(fields []Field) {
	r.Header.SetContentType(Form)
	for _, field := range fields {
		if field.Value != "" {
			r.AddForm(field.Name, []byte(field.Value))
		}
	}
}

// SetJSON makes the body the JSON of a value, which must be of a type that always marshals.
func (r *Request) SetJSON(value any) {
	r.Header.SetContentType(JSON)
	r.Body, _ = json.Marshal(value)
}

// Field is one field of a form.
type Field struct{ Name, Value string }

func appendField(dst []byte, name string, value []byte) []byte {
	dst = append(fasthttp.AppendQuotedArg(dst, []byte(name)), '=')
	return fasthttp.AppendQuotedArg(dst, value)
}

func (r *Request) reset() {
	r.Header.Reset()
	r.Target, r.Body = r.Target[:0], r.Body[:0]
}

// Reply is a server's answer. Its Body is empty if it was too long or cut short.
type Reply struct {
	Status int
	Body   []byte
	header *fasthttp.ResponseHeader
}

// OK reports whether the status is 2xx.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// Header returns the value of a header, or "".
func (r Reply) Header(name string) string { return string(r.header.Peek(name)) }

// JSON returns the body as a document, which is empty unless the body is valid JSON.
func (r Reply) JSON() gjson.Result { return parseJSON(r.Body) }

func parseJSON(text []byte) gjson.Result {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if !gjson.ValidBytes(text) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(text)
}

// BasicAuth is the Authorization header for a user and password.
func BasicAuth(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// ValidateURL reports what is wrong with the URL in a setting.
func ValidateURL(key, rawURL string) error {
	_, err := parseURL(key, rawURL)
	return err
}

// parseURL never quotes the URL, which may hold a password.
func parseURL(key, rawURL string) (*url.URL, error) {
	if err := provider.Required(key, rawURL); err != nil {
		return nil, err
	}
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, &provider.SettingError{Key: key, Problem: "must be a URL that starts with http:// or https://"}
	}
	if strings.ContainsAny(rawURL, " #") {
		return nil, &provider.SettingError{Key: key, Problem: "must have %20 in place of a space, and %23 in place of #"}
	}
	return parsed, nil
}

// JoinURL adds an API's path to a base URL, unless the URL ends with it already.
func JoinURL(base, path string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), path) + path
}
