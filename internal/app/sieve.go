package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"smsd/internal/loader"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// importBatch is as many rows as one short transaction stores.
const importBatch = 2048

// sieve sorts a file's rows into queued, rejected, opted out and repeated.
type sieve struct {
	app     *App
	file    *loader.File
	options ImportOptions
	checker sms.Checker
	result  *ImportResult
	preview *previewer
	rejects *loader.Rejects

	campaign sms.Campaign
	seen     map[int64]int32 // fingerprints
	room     int             // for rows without a priority
	hashed   []byte
}

func (a *App) newSieve(file *loader.File, options ImportOptions) *sieve {
	s := &sieve{app: a, file: file, options: options, checker: a.checker, seen: map[int64]int32{}, room: math.MaxInt}
	s.checker.Region = cmp.Or(options.Region, s.checker.Region)
	s.result = &ImportResult{Campaign: options.Campaign, DryRun: options.DryRun}
	s.preview = newPreviewer(a.Config, s.result, options.File.Now)
	if options.Rejects != nil {
		s.rejects = loader.NewRejects(options.Rejects, file)
	}
	return s
}

func (s *sieve) run(ctx context.Context, store func([]outbox.Imported) error) error {
	err := s.recall(ctx)
	for more := true; more && err == nil; {
		var batch []outbox.Imported
		if batch, more, err = s.read(); err == nil {
			batch, err = s.sift(ctx, batch)
		}
		if err == nil && len(batch) > 0 && !s.tooStrict() {
			err = store(batch)
		}
		if s.options.Progress != nil {
			s.options.Progress(s.result.Rows)
		}
		err = cmp.Or(err, ctx.Err())
	}
	s.result.Hidden, s.result.Notes = s.file.Hidden(), s.file.Notes()
	s.preview.finish()
	if budget := s.campaign.Budget; budget > 0 && s.result.Cost > budget {
		s.result.Notes = append(s.result.Notes, "the cost is more than the budget of "+budget.String()+", so the campaign will pause before its end")
	}
	if s.campaign.Redact && !s.options.DryRun {
		s.result.Samples = nil
	}
	if s.rejects != nil {
		err = cmp.Or(err, s.rejects.Flush())
	}
	if err == nil && s.tooStrict() {
		return ErrStrict
	}
	return err
}

func (s *sieve) tooStrict() bool { return s.options.Strict && s.result.Rejected > 0 }

// recall reads what the database knows that bears on this file.
func (s *sieve) recall(ctx context.Context) (err error) {
	defer func() {
		s.options.Change.apply(&s.campaign)
		s.preview.window = s.campaign.Window
	}()
	store := s.app.Store
	if store == nil {
		return nil
	}
	if s.campaign, _, err = store.FindCampaign(ctx, s.options.Campaign); err != nil {
		return err
	}
	s.result.Paused = s.campaign.Paused != sms.NotPaused
	if s.room, err = s.app.Room(ctx, math.MaxInt32); err != nil || s.options.AllowRepeats {
		return err
	}
	return store.Fingerprints(ctx, s.app.Config.Messages.RepeatWindow, func(fingerprint int64, change int) {
		s.seen[fingerprint] += int32(change)
	})
}

// read returns the next batch of rows that pass the check.
func (s *sieve) read() (batch []outbox.Imported, more bool, err error) {
	batch = make([]outbox.Imported, 0, importBatch)
	for range importBatch {
		row, err := s.file.Next()
		if errors.Is(err, io.EOF) {
			return batch, false, nil
		} else if err != nil {
			return nil, false, invalid("%v", err)
		}
		s.result.Rows++
		imported, err := s.check(&row)
		if err == nil {
			batch = append(batch, imported)
			continue
		}
		s.result.reject(row.Line, err)
		if s.rejects != nil {
			if err := s.rejects.Write(row, err); err != nil {
				return nil, false, err
			}
		}
	}
	return batch, true, nil
}

func (s *sieve) check(row *loader.Row) (outbox.Imported, error) {
	if row.Err != nil {
		return outbox.Imported{}, row.Err
	}
	draft, o := row.Draft, &s.options
	draft.Campaign, draft.Sender, draft.Priority = o.Campaign, cmp.Or(draft.Sender, o.Sender), cmp.Or(draft.Priority, o.Priority)
	at := sms.Moment{Time: draft.SendAt, Span: row.Delay}
	if at.Time.IsZero() {
		at, draft.SendAt = o.At, o.At.Time
	}
	if draft.ExpiresAt.IsZero() {
		draft.ExpiresAt = Expiry(o.Expires, draft.SendAt, o.File.Now)
	}
	message, err := s.checker.Check(draft)
	if err == nil && !message.ExpiresAt.IsZero() && !message.ExpiresAt.After(o.File.Now) {
		err = &sms.Rejection{Field: "expires_at", Reason: "already expired", Detail: message.ExpiresAt.Format(time.RFC3339) + " has passed"}
	}
	return outbox.Imported{Message: message, Fingerprint: s.fingerprint(&message, at)}, err
}

// Expiry is when a message expires. A span counts from its send time, if that is later than now.
func Expiry(expires sms.Moment, sendAt, now time.Time) time.Time {
	if expires.Span != 0 && sendAt.After(now) {
		return sendAt.Add(expires.Span)
	}
	return expires.Time
}

// fingerprint is stored, so it must never change. A send time written as a span
// counts as that span, or importing "--at 2h" twice would text everyone twice.
func (s *sieve) fingerprint(m *sms.Message, at sms.Moment) int64 {
	when := int64(sms.InstantOf(at.Time))
	if at.Span != 0 {
		when = -at.Span.Milliseconds()
	}
	s.hashed = binary.AppendVarint(s.hashed[:0], when)
	s.hashed = append(append(append(s.hashed, m.Phone...), 0), m.Content...)
	sum := sha256.Sum256(s.hashed)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// sift drops the rows that are opted out or repeats, and counts the rest.
func (s *sieve) sift(ctx context.Context, batch []outbox.Imported) ([]outbox.Imported, error) {
	optedOut, err := s.optedOut(ctx, batch)
	if err != nil {
		return nil, err
	}
	kept := batch[:0]
	for i := range batch {
		switch row := &batch[i]; {
		case optedOut[row.Phone]:
			s.result.OptedOut++
		case !s.options.AllowRepeats && s.seen[row.Fingerprint] > 0:
			s.result.Repeats++
		default:
			if !s.options.AllowRepeats {
				s.seen[row.Fingerprint] = 1
			}
			if row.Priority+s.campaign.Priority <= 0 {
				s.room--
			}
			s.preview.add(&row.Message)
			kept = append(kept, *row)
		}
	}
	if s.room < 0 {
		return nil, fmt.Errorf("%w, so nothing from this file was queued; try again when it has drained", outbox.ErrQueueFull)
	}
	return kept, nil
}

func (s *sieve) optedOut(ctx context.Context, batch []outbox.Imported) (map[sms.Phone]bool, error) {
	if s.app.Store == nil || s.campaign.Essential {
		return map[sms.Phone]bool{}, nil
	}
	phones := make([]sms.Phone, len(batch))
	for i := range batch {
		phones[i] = batch[i].Phone
	}
	return s.app.Store.OptedOut(ctx, phones)
}
