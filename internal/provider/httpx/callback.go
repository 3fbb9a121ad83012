package httpx

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"smsd/internal/provider"
	"smsd/internal/sms"
)

// CallbackJSON reads a callback's body as a JSON object or array.
func CallbackJSON(body []byte) (gjson.Result, error) {
	// gjson's validator recurses without limit, and anyone can post a callback.
	if !json.Valid(bytes.TrimPrefix(body, []byte("\uFEFF"))) {
		return gjson.Result{}, errors.New("the callback is not valid JSON")
	}
	document := parseJSON(body)
	if !document.IsObject() && !document.IsArray() {
		return gjson.Result{}, errors.New("the callback is not a JSON object or array")
	}
	return document, nil
}

// CallbackFields reads a callback that may be JSON, a form or a query. It
// returns the JSON, if there is any, and the other fields.
func CallbackFields(r *http.Request, body []byte) (gjson.Result, url.Values, error) {
	fields := r.URL.Query()
	// The body decides, since senders are careless with Content-Type.
	if start := bytes.TrimLeft(body, "\uFEFF \t\r\n"); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		document, err := CallbackJSON(body)
		return document, fields, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return gjson.Result{}, nil, errors.New("the callback is neither JSON nor a form")
	}
	maps.Copy(fields, form)
	return gjson.Result{}, fields, nil
}

// AddReply adds a reply from a number as the gateway spells it.
func AddReply(in *provider.Inbound, from string, reply sms.Reply) (err error) {
	if reply.From, err = sms.InternationalPhone(from); err != nil {
		return errors.New("the reply's sender is not a phone number with a country code")
	}
	in.Replies = append(in.Replies, reply)
	return nil
}

// ReadBatch has add read each item of an array, or a lone item. It fails only
// if no item could be read, so that an odd one does not cost the rest.
func ReadBatch(batch gjson.Result, add func(*provider.Inbound, gjson.Result) error) (in provider.Inbound, err error) {
	items := []gjson.Result{batch}
	if batch.IsArray() {
		items = batch.Array()
	}
	for _, item := range items {
		err = cmp.Or(err, add(&in, item))
	}
	if len(in.Receipts)+len(in.Replies) > 0 {
		return in, nil
	}
	return in, err
}

// ErrUnknownCallback means that a callback has the fields of neither kind.
var ErrUnknownCallback = errors.New("the callback is neither a receipt nor a reply")

// Acknowledge answers a callback with 200 and a body.
func Acknowledge(w http.ResponseWriter, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, body) // a gateway that misses it repeats the callback
}
