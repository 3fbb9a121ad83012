package httpgw

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

func (g *gateway) Signed() bool { return false }

// Acknowledge sends no body, since Kannel would text it to the person who replied.
func (g *gateway) Acknowledge(w http.ResponseWriter) { w.WriteHeader(http.StatusOK) }

func (g *gateway) ParseCallback(r *http.Request, body []byte) (provider.Inbound, error) {
	document, fields, err := httpx.CallbackFields(r, body)
	if err != nil {
		return provider.Inbound{}, err
	}
	if list := document.Get(g.callback.List); g.callback.List != "" && list.Exists() {
		document = list
	}
	return httpx.ReadBatch(document, func(in *provider.Inbound, node gjson.Result) error {
		return g.add(in, item{node, fields})
	})
}

// item is one receipt or reply. What its JSON lacks may be in the form or query.
type item struct {
	node   gjson.Result
	fields url.Values
}

func (i item) has(name string) bool { return i.node.Get(name).Exists() || i.fields.Has(name) }

func (i item) get(name string) string { return cmp.Or(i.node.Get(name).String(), i.fields.Get(name)) }

func (g *gateway) add(in *provider.Inbound, it item) error {
	names := &g.callback
	id, ref, status := it.get(names.ID), it.get(names.Ref), it.get(names.Status)
	isReply := status == "" || containsFold(names.Received, status)
	switch {
	case isReply && it.has(names.From) && it.has(names.Text):
		return httpx.AddReply(in, it.get(names.From), sms.Reply{ProviderID: id, To: it.get(names.To), Text: it.get(names.Text)})
	case isReply || (id == "" && ref == ""):
		return fmt.Errorf("a callback needs %q and %q for a receipt, or %q and %q for a reply",
			names.ID, names.Status, names.From, names.Text)
	}

	receipt := sms.Receipt{ProviderID: id, Key: cmp.Or(ourKey(ref), ourKey(id)), State: sms.Sent}
	switch {
	case containsFold(names.Delivered, status):
		receipt.State = sms.Delivered
	case containsFold(names.Undelivered, status):
		g.judge.codes.Undelivered(&receipt, it.get(names.Code))
	}
	in.Receipts = append(in.Receipts, receipt)
	return nil
}

// ourKey is stricter than sms.ParseKey, since a gateway's own ids may look alike.
func ourKey(text string) sms.Key {
	if key := sms.ParseKey(text); key.String() == text {
		return key
	}
	return sms.Key{}
}
