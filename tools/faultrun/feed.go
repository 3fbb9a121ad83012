//go:build linux

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"smsd/internal/simulator"
	"smsd/tools/internal/rig"
)

// feed queues count messages, most by an import and the rest by plain INSERTs,
// and then has some of the people who are waiting opt out.
func (r *run) feed(ctx context.Context, round, first, count int) error {
	const perInsert = 100
	imported := count * 9 / 10
	if err := retry(ctx, "an import", func() error { return r.importList(ctx, first, imported) }); err != nil {
		return err
	}
	for from, end := first+imported, first+count; from < end; from += perInsert {
		if err := retry(ctx, "an INSERT", func() error { return r.order(ctx, from, min(perInsert, end-from)) }); err != nil {
			return err
		}
	}
	return r.optOutSome(ctx, round%2 == 0)
}

// order inserts messages as a shop would, together with a row of its own, which makes it safe to repeat.
func (s *site) order(ctx context.Context, first, count int) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := tx.QueryRowContext(ctx, `SELECT 1 FROM shop_order WHERE id = ?`, first).Scan(new(int)); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO shop_order (id) VALUES (?)`, first); err != nil {
		return err
	}
	if err := insert(ctx, tx, first, count); err != nil {
		return err
	}
	return tx.Commit()
}

func insert(ctx context.Context, tx *sql.Tx, first, count int) error {
	var values []any
	for n := first; n < first+count; n++ {
		values = append(values, rig.Phone(n), rig.Text(n))
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO sms (phone, content) VALUES (?, ?)`+strings.Repeat(`, (?, ?)`, count-1), values...)
	return err
}

type waiting struct {
	id   int64
	text string
}

// optOutSome picks the newest messages, and some that are about to be sent.
func (r *run) optOutSome(ctx context.Context, byReply bool) error {
	var picked []waiting
	err := retry(ctx, "the queue", func() (err error) {
		picked, err = collect(ctx, r.db, func(w *waiting) []any { return []any{&w.id, &w.text} },
			`SELECT * FROM (SELECT id, content FROM sms ORDER BY id DESC LIMIT 2) newest
			UNION SELECT * FROM (SELECT id, content FROM sms ORDER BY id LIMIT 2 OFFSET ?) soon`, r.rate/2)
		return err
	})
	if err != nil || len(picked) == 0 {
		return err
	}
	var phones []string
	for _, w := range picked {
		person, _ := rig.Person(w.text)
		phones = append(phones, rig.Phone(person))
	}
	if byReply {
		err = r.replyStop(ctx, phones)
	} else {
		err = retry(ctx, "an opt-out", func() error {
			_, err := r.cli.Run(ctx, append([]string{"optout", "add"}, phones...)...)
			return err
		})
	}
	if err != nil {
		return err
	}
	return retry(ctx, "the claims", func() error { return r.noteOptOuts(ctx, picked) })
}

func (r *run) replyStop(ctx context.Context, phones []string) error {
	acknowledged := r.carrier.Stats().Replies + len(phones)
	for _, phone := range phones {
		if err := r.carrier.Reply(phone, "STOP"); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := r.carrier.WaitUntil(ctx, func(s simulator.Stats) bool { return s.Replies >= acknowledged }); err != nil {
		return fmt.Errorf("STOP replies were not acknowledged: %w", err)
	}
	return nil
}

// noteOptOuts bars the messages from now on, unless they were already on their way.
func (r *run) noteOptOuts(ctx context.Context, picked []waiting) error {
	inFlight, err := r.claimed(ctx, anyDaemon)
	if err != nil {
		return err
	}
	for _, w := range picked {
		var beaten int
		err := r.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM sms_log WHERE id = ? AND state = 'unknown'`, w.id).Scan(&beaten)
		if err != nil {
			return err
		}
		person, _ := rig.Person(w.text)
		r.locked(func() {
			// A frozen daemon may still hold one that has been given up as unknown.
			r.evidence.optOuts[person] = optOut{at: time.Now(), tooLate: beaten > 0 || slices.Contains(inFlight, w.id)}
		})
	}
	return nil
}
