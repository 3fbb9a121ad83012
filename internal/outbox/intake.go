package outbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"smsd/internal/sms"
)

const (
	anyUnchecked      = `EXISTS (SELECT 1 FROM sms FORCE INDEX (sms_order) WHERE lane = 0)`
	uncheckedCampaign = `COALESCE(NULLIF(TRIM(campaign), ''), 'default')`
)

// Intake checks the rows from plain INSERTs, highest priority first, and puts
// them in lanes. A bad row fails alone.
func (s *Store) Intake(ctx context.Context, checker sms.Checker) error {
	for {
		if n, err := s.intakeStep(ctx, checker); n < step || err != nil {
			return err
		}
	}
}

func (s *Store) intakeStep(ctx context.Context, checker sms.Checker) (int, error) {
	var ids []int64
	err := s.read(ctx, func(q *session) {
		const unchecked = ` FROM sms FORCE INDEX (sms_order) WHERE lane = 0`
		for below := int64(1 << 62); len(ids) < step && q.rows(`SELECT urgency`+unchecked+` AND urgency < ? ORDER BY urgency DESC LIMIT 1`, below).into(&below); {
			ids = append(ids, column[int64](q.rows(`SELECT id`+unchecked+` AND urgency = ? ORDER BY due_ms, id LIMIT ?`, below, step-len(ids)))...)
		}
	})
	if err != nil {
		return 0, err
	}
	return len(ids), s.eachQueued(ctx, ids, func(tx *Tx, row *Row) {
		if row.lane == 0 {
			tx.intake(row, checker)
		}
	})
}

func (tx *Tx) intake(row *Row, checker sms.Checker) {
	draft, err := row.insertedDraft()
	var message sms.Message
	if err == nil {
		message, err = checker.Check(draft)
	}
	if err != nil {
		message = asWritten(draft)
	}
	row.admit(&message, min(row.Created, tx.Now))
	row.NoRegion = errors.Is(err, sms.ErrNoRegion)
	campaign := tx.Campaign(row.Campaign)
	row.Epoch = int64(campaign.Cancelled)
	switch {
	case row.Created <= campaign.Cancelled:
		tx.Finish(row, sms.Cancelled)
	case err == nil || row.NoRegion:
		tx.Requeue(row)
	default:
		tx.reject(row, err)
	}
}

func (tx *Tx) reject(row *Row, err error) {
	if rejection, ok := errors.AsType[*sms.Rejection](err); ok {
		row.Explain(rejection.Reason, rejection.Detail)
	}
	tx.Finish(row, sms.Failed)
}

// asWritten keeps a draft that did not pass, under a campaign that can be stored.
func asWritten(d sms.Draft) sms.Message {
	campaign, err := sms.CheckCampaign(d.Campaign)
	if err != nil {
		campaign = sms.DefaultCampaign
	}
	return sms.Message{
		Phone: sms.Phone(d.Phone), Content: d.Content, Campaign: campaign, Priority: d.Priority,
		SendAt: d.SendAt, ExpiresAt: d.ExpiresAt, Sender: d.Sender, Ref: d.Ref, Timezone: d.Timezone,
	}
}

func (r *Row) insertedDraft() (sms.Draft, error) {
	draft := r.draft()
	var sendErr, expiresErr error
	draft.SendAt, sendErr = parseTimestamp("send_at", r.sendAt)
	draft.ExpiresAt, expiresErr = parseTimestamp("expires_at", r.expiresAt)
	return draft, errors.Join(sendErr, expiresErr)
}

// parseTimestamp reads what MySQL prints and what SQLite's date functions accept. No zone means UTC.
func parseTimestamp(column, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateTime, time.DateTime + "Z07:00", "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, &sms.Rejection{
		Field: column, Reason: "bad " + column,
		Detail: fmt.Sprintf("%q is not a time; write UTC text such as 2027-01-31 09:00:00", clip(text, 40)),
	}
}

// Recheck checks a lane's rows again, after the settings have changed, and
// moves those that now have a region or a template.
func (s *Store) Recheck(ctx context.Context, lane int64, checker sms.Checker) error {
	ids, err := s.selectIDs(ctx, `WHERE lane = ?`, lane)
	if err != nil {
		return err
	}
	return s.eachQueued(ctx, ids, func(tx *Tx, row *Row) {
		message, err := checker.Check(row.draft())
		switch {
		case err == nil && (row.NoRegion || message.Template != row.Template):
			row.take(&message)
			row.NoRegion = false
			tx.Requeue(row)
		case err != nil && row.NoRegion && !errors.Is(err, sms.ErrNoRegion):
			tx.reject(row, err)
		}
	})
}
