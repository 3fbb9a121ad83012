package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func (d *dashboard) change(v *visit, change app.Change, success string) error {
	c, err := d.findCampaign(v)
	if err != nil {
		return err
	}
	_, err = v.app.ChangeCampaign(v.ctx, c.Name, change)
	d.monitor.forget()
	return v.report(campaignPage(v), success, err)
}

func (d *dashboard) setPaused(paused bool) handler {
	success := "Resumed."
	if paused {
		success = "Paused. Nothing more is sent until you resume."
	}
	return func(v *visit) error { return d.change(v, app.Change{Paused: &paused}, success) }
}

// changeRules removes the rules whose fields are empty.
func (d *dashboard) changeRules(v *visit) error {
	window, windowErr := parseField("Sending hours", v.field("window"), sms.ParseWindow)
	budget, budgetErr := parseField("Budget", v.field("budget"), sms.ParseMoney)
	priority, priorityErr := parseField("Priority", v.field("priority"), parsePriority)
	if err := cmp.Or(windowErr, budgetErr, priorityErr); err != nil {
		return v.report(campaignPage(v), "", err)
	}
	return d.change(v, app.Change{Window: &window, Budget: &budget, Priority: &priority}, "Saved.")
}

// parseField gives the zero value for an empty field, and names the field in an error.
func parseField[T any](label, text string, parse func(string) (T, error)) (value T, err error) {
	if text == "" {
		return value, nil
	}
	if value, err = parse(text); err != nil {
		return value, mistake(sentence(label + ": " + err.Error()))
	}
	return value, nil
}

func parsePriority(text string) (int, error) {
	priority, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return priority, nil
}

func (d *dashboard) askToCancel(v *visit) error {
	c, err := d.findCampaign(v)
	if err != nil {
		return err
	}
	return v.ask(question{
		Title: "Cancel this campaign?",
		Text: fmt.Sprintf("%s has %s waiting, which will not be sent. Those already sent cannot be called back.",
			c.Name, app.Count(c.Counts[sms.Queued], "message")),
		Yes: "Cancel the campaign", No: "Keep it", Back: campaignPage(v), Grave: true,
	})
}

func cancel(ctx context.Context, v *visit) (string, error) {
	filter, err := v.filter()
	if err != nil {
		return "", err
	}
	n, err := v.app.Cancel(ctx, filter.Campaign)
	return "Cancelled " + app.Count(n, "message") + ".", err
}

// filter always names a campaign, so that a damaged address cannot reach them all.
func (v *visit) filter() (outbox.Filter, error) {
	filter := outbox.Filter{Campaign: v.field("name"), Error: v.field("error")}
	if filter.Campaign == "" {
		return filter, missing("That address names no campaign.")
	}
	var err error
	filter.State, err = parseField("State", v.field("state"), sms.ParseState)
	return filter, err
}

func (d *dashboard) askToRetry(v *visit) error {
	c, findErr := d.findCampaign(v)
	filter, err := v.filter()
	if err = cmp.Or(findErr, err); err != nil {
		return err
	}
	n, which := c.Counts[filter.State], ""
	if filter.Error != "" {
		n, which = 0, " with the error “"+filter.Error+"”"
		for _, e := range c.Errors {
			if e.State == filter.State && containsFold(e.Reason, filter.Error) {
				n += e.Messages
			}
		}
	}
	if n == 0 || !filter.State.Retryable() {
		return v.report(campaignPage(v), "", mistake("There are no such messages to retry."))
	}
	q := question{
		Title: "Send these again?",
		Text:  fmt.Sprintf("This queues %s of %s%s again, at the usual price.", app.Count(n, string(filter.State)+" message"), c.Name, which),
		Yes:   "Retry " + app.Count(n, "message"), No: "Go back", Back: campaignPage(v),
	}
	if filter.State == sms.Unknown {
		q.Grave = true
		q.Warning = "These may have gone out already, so some people could be texted twice. Check with your provider first if that matters."
	}
	return v.ask(q)
}

func retry(ctx context.Context, v *visit) (string, error) {
	filter, err := v.filter()
	if err != nil {
		return "", err
	}
	done, err := v.app.Retry(ctx, filter)
	outcome := "Queued " + app.Count(done.Queued, "message") + " again."
	if done.Skipped > 0 {
		outcome += " Left out " + app.Count(done.Skipped, "message") + " with an erased text or an invalid number."
	}
	return outcome, err
}

func export(v *visit) error {
	filter, err := v.filter()
	if err != nil {
		return err
	}
	return v.download(filter.Campaign+"-"+cmp.Or(string(filter.State), "results")+".csv", func(w io.Writer) error {
		return v.app.Export(v.ctx, w, filter)
	})
}
