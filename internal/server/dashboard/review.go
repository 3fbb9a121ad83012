package dashboard

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"time"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// Tests have a campaign of their own, so that no rule of the real one holds them back.
const (
	testCampaign = "test-messages"
	testPriority = 100
	testLife     = time.Hour
)

const countriesShown = 8

// review is a dry run of the whole file. Its ID ties a confirmation to the figures that were on screen.
type review struct {
	ID      string
	Result  *app.ImportResult
	Options app.ImportOptions
}

func reviewed(handle draftHandler) draftHandler {
	return func(v *visit, d *draft) error {
		if d.review == nil {
			return v.redirect(d.address(""))
		}
		return handle(v, d)
	}
}

func reviewPage(v *visit, d *draft) error {
	page := struct {
		Draft        *draft
		Review       *review
		Countries    capped[app.Tally]
		Start, Delay string
		Rules        app.Settings
		Joins        bool
		Test         app.Message
	}{Draft: d, Review: d.review, Countries: firstOf(d.review.Result.Countries, countriesShown)}
	result, options := d.review.Result, &d.review.Options
	if first := result.FirstSend.Time(); !first.IsZero() {
		page.Start, page.Delay = wallTime(first.In(options.File.Now.Location())), span(time.Until(first))
	}
	var err error
	page.Rules, err = v.app.Campaign(v.ctx, result.Campaign)
	if page.Joins = err == nil; !page.Joins && !errors.Is(err, app.ErrNotFound) {
		return err
	}
	if window := options.Change.Window; window != nil {
		page.Rules.Window = window.String()
	}
	if budget := options.Change.Budget; budget != nil {
		page.Rules.Budget = *budget
	}
	if d.testID != 0 {
		if page.Test, err = v.app.Message(v.ctx, d.testID); err != nil && !errors.Is(err, app.ErrNotFound) {
			return err
		}
	}
	return v.render("review", "Review and send", page)
}

func downloadRejects(v *visit, d *draft) error {
	return v.download(strings.TrimSuffix(d.List.Name, path.Ext(d.List.Name))+"-rejected.csv", func(w io.Writer) error {
		options := d.review.Options
		options.Rejects = w
		_, err := v.app.Import(v.ctx, d.List.reader(), options)
		return err
	})
}

// sendTest texts the first message of the file to a number that the person types.
func sendTest(v *visit, d *draft) error {
	options, back := &d.review.Options, d.address("/review")
	if len(d.review.Result.Samples) == 0 {
		return v.redirect(back)
	}
	phone, err := sms.ParsePhone(v.field("phone"), cmp.Or(options.Region, v.app.Config.Messages.Region))
	if err != nil {
		return v.report(back, "", err)
	}
	message, err := v.app.Check(sms.Draft{
		Phone: string(phone), Content: d.review.Result.Samples[0].Content, Sender: options.Sender,
		Campaign: testCampaign, Priority: testPriority, ExpiresAt: v.app.Now().Add(testLife),
	})
	if err != nil {
		return v.report(back, "", err)
	}
	ids, err := v.app.Queue(v.ctx, outbox.Request{
		Messages: []sms.Message{message}, Key: "dashboard test " + d.review.ID + v.field("nonce") + string(phone), KeepFor: testLife,
	})
	if err == nil {
		d.testID = ids[0]
	}
	return v.report(back, "A test to "+string(phone)+" is queued.", err)
}

func (d *dashboard) confirm(v *visit, ready *draft) error {
	back := ready.address("/review")
	if v.field("review") != ready.review.ID {
		return v.report(back, "", mistake("The campaign was changed in another tab, so nothing was queued. Check it again."))
	}
	options, err := ready.form.options(ready.List) // anew, since spans count from now and the start may have passed
	if err != nil {
		return v.report(ready.address(""), "", err)
	}
	options.Campaign, options.File.Now = ready.review.Result.Campaign, v.app.Now().In(options.File.Now.Location())
	// A second click or a reload hangs up on this request, which must still finish.
	result, err := v.app.Import(context.WithoutCancel(v.ctx), ready.List.reader(), options)
	if err != nil {
		return v.report(back, "", err)
	}
	if result.Queued == 0 {
		ready.review.Result = result
		return v.redirect(back)
	}
	ready.queued = result
	ready.List.close()
	d.monitor.forget()
	return reportQueued(v, result)
}

func reportQueued(v *visit, result *app.ImportResult) error {
	outcome := "Queued " + app.Count(result.Queued, "message") + "."
	if left := result.Rows - result.Queued; left > 0 {
		outcome += " Left out " + app.Count(left, "row") + "."
	}
	return v.report(campaignAddress(result.Campaign), outcome, nil)
}
