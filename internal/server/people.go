package server

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"smsd/internal/app"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

func phoneAt(a *app.App, location, typed string) (sms.Phone, error) {
	phone, err := a.Phone(typed)
	if err != nil {
		return "", badField(location, err.Error())
	}
	return phone, nil
}

func listOptOuts(ctx context.Context, a *app.App, in *Paging) (none page[outbox.OptOut], err error) {
	after, err := in.after()
	if err != nil {
		return none, err
	}
	list, err := a.Store.OptOuts(ctx, sms.Phone(after), in.Limit+1)
	return pageOf(list, in.Limit, func(o outbox.OptOut) string { return string(o.Phone) }), err
}

type phoneList struct {
	Phones []string `json:"phones" minItems:"1" maxItems:"1000" nullable:"false"`
}

type added struct {
	Added int `json:"added" doc:"Numbers that were not listed before"`
}

func addOptOuts(ctx context.Context, a *app.App, in *struct{ Body phoneList }) (done added, err error) {
	phones := make([]sms.Phone, len(in.Body.Phones))
	for i, typed := range in.Body.Phones {
		if phones[i], err = phoneAt(a, fmt.Sprintf("body.phones[%d]", i), typed); err != nil {
			return done, err
		}
	}
	done.Added, err = a.Store.AddOptOuts(ctx, phones)
	return done, err
}

type phonePath struct {
	Phone string `path:"phone"`
}

type listing struct {
	Phone    sms.Phone `json:"phone"`
	OptedOut bool      `json:"opted_out"`
}

func getOptOut(ctx context.Context, a *app.App, in *phonePath) (listing, error) {
	phone, err := phoneAt(a, "path.phone", in.Phone)
	if err != nil {
		return listing{}, err
	}
	listed, err := a.Store.OptedOut(ctx, []sms.Phone{phone})
	return listing{phone, listed[phone]}, err
}

type removed struct {
	Removed int `json:"removed" doc:"Zero if the number was not listed"`
}

func removeOptOut(ctx context.Context, a *app.App, in *phonePath) (removed, error) {
	phone, err := phoneAt(a, "path.phone", in.Phone)
	if err != nil {
		return removed{}, err
	}
	n, err := a.Store.RemoveOptOuts(ctx, []sms.Phone{phone})
	return removed{n}, err
}

type repliesQuery struct {
	Paging
	From string `query:"from" doc:"Only those from this number"`
}

func listReplies(ctx context.Context, a *app.App, in *repliesQuery) (none page[outbox.Reply], err error) {
	last, err := in.after()
	if err != nil {
		return none, err
	}
	before, err := strconv.ParseInt(cmp.Or(last, "0"), 10, 64)
	if err != nil {
		return none, badCursor()
	}
	var from sms.Phone
	if in.From != "" {
		if from, err = phoneAt(a, "query.from", in.From); err != nil {
			return none, err
		}
	}
	list, err := a.Store.Replies(ctx, from, before, in.Limit+1)
	return pageOf(list, in.Limit, func(r outbox.Reply) string { return strconv.FormatInt(r.ID, 10) }), err
}
