package dashboard

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"smsd/internal/app"
	"smsd/internal/sms"
)

const (
	pageSize    = 50
	errorsShown = 30
)

// pager holds the addresses of the first and the next page, where there are such.
type pager struct{ Back, Next string }

// pagerFor pages by one query parameter. An empty next means that this page is the last.
func (v *visit) pagerFor(parameter, next string) (p pager) {
	query := v.r.URL.Query()
	if query.Has(parameter) {
		query.Del(parameter)
		p.Back = v.r.URL.Path + "?" + query.Encode()
	}
	if next != "" {
		query.Set(parameter, next)
		p.Next = v.r.URL.Path + "?" + query.Encode()
	}
	return p
}

func (d *dashboard) campaigns(v *visit) error {
	status, _, err := d.monitor.read(v.ctx, v.app)
	if err != nil {
		return err
	}
	search, state := v.field("q"), sms.State(v.field("state"))
	matches := slices.DeleteFunc(slices.Clone(status.Campaigns), func(c *app.CampaignStatus) bool {
		return !containsFold(c.Name, search) || (state != "" && c.Counts[state] == 0)
	})
	skip, _ := strconv.Atoi(v.field("skip")) // anything else is the first page
	skip = max(0, min(skip, len(matches)))
	page, next := firstOf(matches[skip:], pageSize), ""
	if page.More > 0 {
		next = strconv.Itoa(skip + pageSize)
	}
	return v.render("campaigns", "Campaigns", struct {
		Search    string
		State     sms.State
		States    []sms.State
		Any       bool
		Campaigns []campaignView
		Pager     pager
	}{search, state, sms.States, len(status.Campaigns) > 0, viewsOf(page.Items), v.pagerFor("skip", next)})
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// A name goes in the query, since it may hold a slash or be "..".
func campaignAddress(name string) string { return "/campaign?name=" + url.QueryEscape(name) }

func campaignPage(v *visit) string { return campaignAddress(v.field("name")) }

func (d *dashboard) findCampaign(v *visit) (campaignView, error) {
	status, _, err := d.monitor.read(v.ctx, v.app)
	if err != nil {
		return campaignView{}, err
	}
	name := v.r.Form.Get("name")
	at := slices.IndexFunc(status.Campaigns, func(c *app.CampaignStatus) bool { return c.Name == name })
	if at < 0 {
		return campaignView{}, missing("There is no campaign called “" + name + "”.")
	}
	return campaignView{status.Campaigns[at]}, nil
}

func (d *dashboard) campaign(v *visit) error {
	c, err := d.findCampaign(v)
	if err != nil {
		return err
	}
	return v.render("campaign", c.Name, struct {
		Campaign campaignView
		Errors   capped[app.ErrorCount]
	}{c, firstOf(c.Errors, errorsShown)})
}
