package dashboard

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"smsd/internal/app"
	"smsd/internal/loader"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

const messagesShown = 100

func personPage(v *visit) string { return "/person?phone=" + url.QueryEscape(v.field("phone")) }

func person(v *visit) error {
	var page struct {
		app.Person
		Latest         capped[app.Message]
		Typed, Problem string
	}
	var err error
	page.Typed = v.field("phone")
	if page.Person, err = v.app.Person(v.ctx, page.Typed); err != nil {
		p, expected := explain(err)
		if !expected {
			return err
		}
		page.Problem = p.text
		return v.renderStatus(p.status, "person", "Find a number", page)
	}
	slices.Reverse(page.Messages)
	page.Latest = firstOf(page.Messages, messagesShown)
	return v.render("person", "Find a number", page)
}

// listPage is one page of a list that is read by a cursor.
type listPage[T any] struct {
	Items []T
	Pager pager
}

// pageOf takes one item more than a page, which tells whether another follows.
func pageOf[T any](v *visit, items []T, parameter string, cursor func(T) string) listPage[T] {
	page, next := firstOf(items, pageSize), ""
	if page.More > 0 {
		next = cursor(page.Items[pageSize-1])
	}
	return listPage[T]{page.Items, v.pagerFor(parameter, next)}
}

func replies(v *visit) error {
	before, _ := strconv.ParseInt(v.field("before"), 10, 64) // anything else is the first page
	found, err := v.app.Store.Replies(v.ctx, "", before, pageSize+1)
	if err != nil {
		return err
	}
	return v.render("replies", "Replies", pageOf(v, found, "before", func(r outbox.Reply) string { return strconv.FormatInt(r.ID, 10) }))
}

func optOuts(v *visit) error { return showOptOuts(v, nil) }

func showOptOuts(v *visit, imported *app.OptOutImport) error {
	found, err := v.app.Store.OptOuts(v.ctx, sms.Phone(v.field("after")), pageSize+1)
	if err != nil {
		return err
	}
	return v.render("optouts", "Opt-outs", struct {
		List     listPage[outbox.OptOut]
		Imported *app.OptOutImport
	}{pageOf(v, found, "after", func(o outbox.OptOut) string { return string(o.Phone) }), imported})
}

func importOptOuts(v *visit) error {
	list, err := v.receive()
	if err != nil {
		return v.report("/optouts", "", err)
	}
	defer list.close()
	result, err := v.app.ImportOptOuts(v.ctx, list.reader(), loader.Options{Name: list.Name}, "")
	if err != nil {
		return v.report("/optouts", "", err)
	}
	return showOptOuts(v, &result)
}

func addOptOut(v *visit) error {
	phone, err := v.app.Phone(v.field("phone"))
	if err == nil {
		_, err = v.app.AddOptOuts(v.ctx, []string{string(phone)})
	}
	return v.report(localAddress(v.field("back")), string(phone)+" is on the opt-out list.", err)
}

func askToRemoveOptOut(v *visit) error {
	phone, err := v.app.Phone(v.field("phone"))
	if err != nil {
		return err
	}
	return v.ask(question{
		Title:   "Text this number again?",
		Text:    string(phone) + " will come off the opt-out list, and can get your messages again.",
		Warning: "Do this only if the person has asked for it.",
		Yes:     "Remove the opt-out", No: "Keep it", Back: personPage(v),
	})
}

func removeOptOut(ctx context.Context, v *visit) (string, error) {
	_, err := v.app.RemoveOptOuts(ctx, []string{v.field("phone")})
	return "This number is no longer on the opt-out list.", err
}
