package server

import (
	"context"
	"errors"

	"github.com/danielgtaylor/huma/v2"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

type messagePath struct {
	ID int64 `path:"id"`
}

func getMessage(ctx context.Context, a *app.App, in *messagePath) (app.Message, error) {
	return a.Message(ctx, in.ID)
}

func cancelMessage(ctx context.Context, a *app.App, in *messagePath) (app.Message, error) {
	message, err := a.CancelMessage(ctx, in.ID)
	if errors.Is(err, app.ErrInvalid) {
		err = huma.Error409Conflict(err.Error())
	}
	return message, err
}

type retryFilter struct {
	State    string  `json:"state,omitempty" enum:"failed,unknown,undelivered,expired,cancelled" doc:"Required without ids"`
	Campaign string  `json:"campaign,omitempty"`
	Error    string  `json:"error,omitempty" doc:"A part of the error, in any case"`
	IDs      []int64 `json:"ids,omitempty" minItems:"1" maxItems:"1000"`
}

func retryMessages(ctx context.Context, a *app.App, in *struct{ Body retryFilter }) (outbox.Retried, error) {
	f := in.Body
	if f.State == "" && len(f.IDs) == 0 {
		return outbox.Retried{}, badField("body.state", "name the state to retry, or give ids")
	}
	return a.Retry(ctx, outbox.Filter{State: sms.State(f.State), Campaign: f.Campaign, Error: f.Error, IDs: f.IDs})
}

type statusQuery struct {
	Campaign string `query:"campaign" doc:"Report on this campaign alone"`
}

func getStatus(ctx context.Context, a *app.App, in *statusQuery) (*app.Status, error) {
	return a.Status(ctx, in.Campaign)
}
