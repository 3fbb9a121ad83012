package httpgw

import (
	"context"

	"smsd/internal/provider"
	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

type gateway struct {
	client      *httpx.Client
	layout      *layout
	judge       *judge
	callback    CallbackSettings
	callbackURL string
}

func (g *gateway) Send(ctx context.Context, req provider.Request) sms.Outcome {
	m := message{Request: req, callbackURL: g.callbackURL}
	return g.client.Send(ctx, func(r *httpx.Request) { g.layout.write(r, &m) }, g.judge.outcome)
}

// Check makes no request, since any request to an unknown gateway might send something.
func (g *gateway) Check(ctx context.Context) (string, error) {
	confirmed, err := g.client.Connect(ctx)
	if err != nil {
		return "", err
	}
	return confirmed + "; only a send can test the credentials", nil
}

func (g *gateway) Close() error { return g.client.Close() }
