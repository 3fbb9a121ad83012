package simulator

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"smsd/internal/sms"
)

const callbackTimeout = 5 * time.Second

// callbacks posts notices to the sender's callback URL.
type callbacks struct {
	url    atomic.Pointer[string]
	client *fasthttp.Client
}

type callbackBody struct {
	ID     string    `json:"id,omitempty"`
	Status sms.State `json:"status,omitempty"`
	Ref    string    `json:"ref,omitempty"`
	From   string    `json:"from,omitempty"`
	To     string    `json:"to,omitempty"`
	Text   string    `json:"text,omitempty"`
}

func newCallbacks() *callbacks {
	return &callbacks{client: &fasthttp.Client{MaxConnWaitTimeout: callbackTimeout}}
}

func (c *callbacks) wanted() bool { return *c.url.Load() != "" }

func (c *callbacks) post(n notice) error {
	body := callbackBody{ID: n.id.String(), Status: sms.Delivered, Ref: n.ref}
	switch n.kind {
	case deliveredNotice:
	case undeliveredNotice:
		body.Status = sms.Undelivered
	case replyNotice:
		body = callbackBody{From: n.person, To: n.sender, Text: n.text}
	}

	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI(*c.url.Load())
	request.Header.SetMethod(fasthttp.MethodPost)
	request.Header.SetContentType(jsonType)
	if err := json.NewEncoder(request.BodyWriter()).Encode(body); err != nil {
		return err
	}
	if err := c.client.DoTimeout(request, response, callbackTimeout); err != nil {
		return err
	}
	switch status := response.StatusCode(); {
	case status < fasthttp.StatusMultipleChoices:
		return nil
	case status < fasthttp.StatusInternalServerError && status != fasthttp.StatusTooManyRequests:
		return errNoticeRefused
	default:
		return fmt.Errorf("HTTP %d", status)
	}
}
