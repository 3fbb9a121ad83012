package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"smsd/internal/config"
	"smsd/internal/outbox"
)

// mostOfAnswer is how much of a body is worth reading to keep its connection.
const mostOfAnswer = 64 << 10

// receiver is the far end of a hook.
type receiver struct {
	url    string
	signer *webhooks.Webhook
	client *http.Client
}

func newReceiver(hook config.Hook) (*receiver, error) {
	signer, err := webhooks.NewWebhook(hook.Secret)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = concurrency
	return &receiver{url: hook.URL, signer: signer, client: &http.Client{
		Transport:     transport,
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (r *receiver) close() { r.client.CloseIdleConnections() }

// post returns nil once the receiver has taken the event.
func (r *receiver) post(ctx context.Context, event outbox.Event) error {
	id, now, body := "evt_"+event.Key.String(), time.Now(), []byte(event.Payload)
	signature, err := r.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "smsd")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)

	response, err := r.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, mostOfAnswer) // only the status matters
	switch response.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("HTTP %d: redirects are not followed; set url to the final address", response.StatusCode)
	default:
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
}

// withoutURL keeps a token in the path or the query out of the log.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
