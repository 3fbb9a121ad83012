package server

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"smsd/internal/app"
	"smsd/internal/sms"
)

type campaignPath struct {
	Name string `path:"name"`
}

func listCampaigns(ctx context.Context, a *app.App, in *Paging) (none page[*app.CampaignStatus], err error) {
	after, err := in.after()
	if err != nil {
		return none, err
	}
	status, err := a.Status(ctx, "")
	if err != nil {
		return none, err
	}
	campaigns := slices.DeleteFunc(status.Campaigns, func(c *app.CampaignStatus) bool { return c.Name <= after })
	slices.SortFunc(campaigns, func(a, b *app.CampaignStatus) int { return strings.Compare(a.Name, b.Name) })
	return pageOf(campaigns, in.Limit, func(c *app.CampaignStatus) string { return c.Name }), nil
}

func getCampaign(ctx context.Context, a *app.App, in *campaignPath) (*app.CampaignStatus, error) {
	name, err := sms.CheckCampaign(in.Name)
	if err != nil {
		return nil, badField("path.name", err.Error())
	}
	status, err := a.Status(ctx, name)
	if err != nil {
		return nil, err
	}
	return status.Campaigns[0], nil
}

type campaignChange struct {
	Priority  *int         `json:"priority,omitempty" minimum:"-1000000" maximum:"1000000"`
	Paused    *bool        `json:"paused,omitempty"`
	Window    *string      `json:"window,omitempty" example:"Mon-Sat 09:00-20:00" doc:"Empty removes the rule"`
	TTL       *string      `json:"ttl,omitempty" example:"5m" doc:"Empty removes the rule"`
	Budget    *json.Number `json:"budget,omitempty" minimum:"0" doc:"Zero removes the rule"`
	Essential *bool        `json:"essential,omitempty"`
	Redact    *bool        `json:"redact,omitempty"`
}

type changeRequest struct {
	Name string `path:"name"`
	Body campaignChange
}

func changeCampaign(ctx context.Context, a *app.App, in *changeRequest) (app.Settings, error) {
	body := in.Body
	window, windowErr := parseRule("window", body.Window, sms.ParseWindow)
	ttl, ttlErr := parseRule("ttl", body.TTL, sms.ParseSpan)
	budget, budgetErr := parseRule("budget", (*string)(body.Budget), sms.ParseMoney)
	if err := cmp.Or(windowErr, ttlErr, budgetErr); err != nil {
		return app.Settings{}, err
	}
	return a.ChangeCampaign(ctx, in.Name, app.Change{
		Priority: body.Priority, Paused: body.Paused, Window: window, TTL: ttl, Budget: budget, Essential: body.Essential, Redact: body.Redact,
	})
}

// parseRule gives nil for a rule that is left alone, and a zero value for one to remove.
func parseRule[T any](field string, text *string, parse func(string) (T, error)) (rule *T, err error) {
	if text == nil {
		return nil, nil
	}
	if rule = new(T); *text != "" {
		if *rule, err = parse(*text); err != nil {
			return nil, badField("body."+field, err.Error())
		}
	}
	return rule, nil
}

// setPaused refuses a name that it does not know, or a slip would leave the real campaign sending.
func setPaused(paused bool) action[campaignPath, app.Settings] {
	return func(ctx context.Context, a *app.App, in *campaignPath) (app.Settings, error) {
		if _, err := a.Campaign(ctx, in.Name); err != nil {
			return app.Settings{}, err
		}
		return a.ChangeCampaign(ctx, in.Name, app.Change{Paused: &paused})
	}
}

type cancelled struct {
	Cancelled int64 `json:"cancelled"`
}

func cancelCampaign(ctx context.Context, a *app.App, in *campaignPath) (cancelled, error) {
	n, err := a.Cancel(ctx, in.Name)
	return cancelled{n}, err
}
