package server

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"smsd/internal/app"
	"smsd/internal/sms"
)

// api serves all of /v1 but the queueing of messages.
func (s *Server) api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.queue) // so that another method gets 405
	ops := operations{s, humago.New(mux, apiConfig())}
	describeQueue(ops.api)
	add(ops, "GET /v1/messages/{id}", "get-message", "Look a message up", getMessage)
	add(ops, "POST /v1/messages/{id}/cancel", "cancel-message", "Withdraw a message that is still queued", cancelMessage)
	add(ops, "POST /v1/retry", "retry-messages", "Queue finished messages again", retryMessages)
	add(ops, "GET /v1/status", "get-status", "Report on the queue, its campaigns and the providers", getStatus)
	add(ops, "GET /v1/campaigns", "list-campaigns", "List campaigns by name", listCampaigns)
	add(ops, "GET /v1/campaigns/{name}", "get-campaign", "Report on a campaign", getCampaign)
	add(ops, "PATCH /v1/campaigns/{name}", "change-campaign", "Change a campaign's rules, even before it has messages", changeCampaign)
	add(ops, "POST /v1/campaigns/{name}/pause", "pause-campaign", "Keep a campaign's messages back", setPaused(true))
	add(ops, "POST /v1/campaigns/{name}/resume", "resume-campaign", "Let a paused campaign go", setPaused(false))
	add(ops, "POST /v1/campaigns/{name}/cancel", "cancel-campaign", "Withdraw all that a campaign has waiting", cancelCampaign)
	add(ops, "GET /v1/optouts", "list-optouts", "List opted-out numbers in order", listOptOuts)
	add(ops, "POST /v1/optouts", "add-optouts", "Put numbers on the opt-out list", addOptOuts)
	add(ops, "GET /v1/optouts/{phone}", "get-optout", "Say whether a number has opted out", getOptOut)
	add(ops, "DELETE /v1/optouts/{phone}", "remove-optout", "Take a number off the opt-out list", removeOptOut)
	add(ops, "GET /v1/replies", "list-replies", "List replies, newest first", listReplies)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			s.refuse(w, noOperation(mux, *r))
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func noOperation(mux *http.ServeMux, r http.Request) error {
	var allowed []string
	for _, r.Method = range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		if _, pattern := mux.Handler(&r); pattern != "" {
			allowed = append(allowed, r.Method)
		}
	}
	if allowed == nil {
		return huma.Error404NotFound("there is no such path; /v1/openapi.json lists them")
	}
	methods := strings.Join(allowed, ", ")
	return huma.ErrorWithHeaders(huma.Error405MethodNotAllowed("this path takes "+methods), http.Header{"Allow": {methods}})
}

func apiConfig() huma.Config {
	config := huma.DefaultConfig("smsd", "1")
	config.OpenAPIPath = "/v1/openapi"
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // the docs page loads scripts from the internet
	config.RejectUnknownQueryParameters = true
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	schemas := config.Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[sms.Instant](), reflect.TypeFor[*time.Time]())
	schemas.RegisterTypeAlias(reflect.TypeFor[sms.Money](), reflect.TypeFor[float64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[json.Number](), reflect.TypeFor[float64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[sms.State](), reflect.TypeFor[stateSchema]())
	return config
}

type stateSchema struct{}

func (stateSchema) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, state := range sms.States {
		schema.Enum = append(schema.Enum, string(state))
	}
	return schema
}

type operations struct {
	*Server
	api huma.API
}

type action[In, Out any] func(context.Context, *app.App, *In) (Out, error)

func add[In, Out any](ops operations, route, id, summary string, act action[In, Out]) {
	method, path, _ := strings.Cut(route, " ")
	operation := huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: maxBody, BodyReadTimeout: readTimeout}
	huma.Register(ops.api, operation, func(ctx context.Context, in *In) (*struct{ Body Out }, error) {
		out, err := act(ctx, ops.app(), in)
		if err != nil {
			return nil, ops.problem(err)
		}
		return &struct{ Body Out }{out}, nil
	})
}
