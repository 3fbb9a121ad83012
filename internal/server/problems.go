package server

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

const problemType = "application/problem+json"

// problem puts any error in the form that a client may see. The database's own words go only to the log.
func (s *Server) problem(err error) error {
	if rejection, ok := errors.AsType[*sms.Rejection](err); ok {
		return rejected(rejection)
	}
	switch {
	case errors.As(err, new(huma.StatusError)):
		return err
	case errors.Is(err, app.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, app.ErrInvalid):
		return huma.Error422UnprocessableEntity(err.Error())
	case errors.Is(err, outbox.ErrKeyReused):
		return badField("header."+keyHeader, err.Error())
	case errors.Is(err, outbox.ErrQueueFull):
		return retryLater(huma.Error429TooManyRequests(err.Error()))
	default:
		s.trouble.Report(err)
		return retryLater(huma.Error503ServiceUnavailable("the database did not confirm the request; try again"))
	}
}

func rejected(r *sms.Rejection) error {
	switch {
	case r.Field == app.WholeMessage:
		return huma.Error400BadRequest("body: "+r.Detail, &huma.ErrorDetail{Location: "body", Message: r.Detail})
	case strings.HasPrefix(r.Field, "["):
		return badField("body"+r.Field, r.Detail)
	default:
		return badField("body."+r.Field, r.Detail)
	}
}

func badField(location, cause string) error {
	return huma.Error422UnprocessableEntity(location+": "+cause, &huma.ErrorDetail{Location: location, Message: cause})
}

func retryLater(problem error) error {
	return huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {"1"}})
}

// refuse answers with a problem from a handler that huma does not run.
func (s *Server) refuse(w http.ResponseWriter, err error) {
	err = s.problem(err)
	if with, ok := errors.AsType[huma.HeadersError](err); ok {
		maps.Copy(w.Header(), with.GetHeaders())
	}
	problem, _ := errors.AsType[huma.StatusError](err)
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem) // it fails only if the client has gone
}
