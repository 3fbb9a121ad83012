//go:build linux

package main

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"

	"smsd/tools/internal/rig"
)

// anyDaemon stands for every daemon's id.
const anyDaemon = 0

var errExited = errors.New("a daemon exited by itself")

// awaitLease returns the id under which a daemon claims messages, once it has renewed its lease.
func (s *site) awaitLease(ctx context.Context, d *rig.Daemon) (id int64, err error) {
	err = retry(ctx, "a daemon's lease", func() error {
		err := s.db.QueryRowContext(ctx, `SELECT id FROM sms_daemon WHERE report LIKE ?`, fmt.Sprintf(`%%"pid":%d,%%`, d.PID())).Scan(&id)
		if !d.Running() {
			return nil
		}
		return err
	})
	if !d.Running() {
		return 0, errors.Join(errExited, d.Wait(ctx))
	}
	return id, err
}

func (s *site) awaitLapse(ctx context.Context, daemon int64) error {
	return s.awaitNoRow(ctx, "a lease to lapse", `SELECT 1 FROM sms_daemon WHERE id = ?`, daemon)
}

// claimed lists the ids of the messages that a daemon has in flight.
func (s *site) claimed(ctx context.Context, daemon int64) (ids []int64, err error) {
	claims, err := collect(ctx, s.db, func(packed *[]byte) []any { return []any{packed} },
		`SELECT packed FROM sms_claim WHERE ? IN (0, token >> 32)`, daemon)
	for _, packed := range claims {
		const varintsPerRow = 3 // the first is the step from the previous id
		var id int64
		for n := 0; len(packed) > 0; n++ {
			value, size := binary.Varint(packed)
			if size <= 0 {
				return nil, errors.New("sms_claim holds a row that cannot be read")
			}
			if packed = packed[size:]; n%varintsPerRow == 0 {
				id += value
				ids = append(ids, id)
			}
		}
	}
	return ids, err
}

// holdingTurn runs work while no daemon can claim or record anything.
func (s *site) holdingTurn(ctx context.Context, work func() error) error {
	var tx *sql.Tx
	err := retry(ctx, "the writers' turn", func() (err error) {
		if tx, err = s.db.BeginTx(ctx, nil); err != nil {
			return err
		}
		if _, err = tx.ExecContext(ctx, `UPDATE sms_meta SET turn = turn`); err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return nil
	})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return work()
}
