package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"smsd/internal/loader"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// ImportOptions say how to read a file, and what its messages share.
type ImportOptions struct {
	File     loader.Options
	Campaign string // empty is the file's name and today's date
	Region   sms.Region
	// For the rows that have none of their own. A span in Expires counts from the send time.
	Sender      string
	Priority    int
	At, Expires sms.Moment
	// Change is applied to the campaign as the rows become visible.
	Change Change

	DryRun       bool
	Strict       bool
	AllowRepeats bool
	Rejects      io.Writer // gets the bad rows, as a file to mend

	Waiting  func()         // called once if another import has to finish first
	Progress func(rows int) // called now and then
}

// ErrStrict means that a strict import met a bad row. The result says which.
var ErrStrict = errors.New("nothing was queued, because --strict allows no bad rows")

// Import queues a file, all or nothing. A file that cannot be read is ErrInvalid.
func (a *App) Import(ctx context.Context, r io.Reader, options ImportOptions) (*ImportResult, error) {
	if options.File.Now.IsZero() {
		options.File.Now = a.Now()
	}
	options.At, options.Expires = options.At.From(options.File.Now), options.Expires.From(options.File.Now)
	campaign, err := campaignName(cmp.Or(options.Campaign, defaultCampaign(options.File)))
	if err != nil {
		return nil, err
	}
	if err := a.checkChange(options.Change); err != nil {
		return nil, err
	}
	options.Campaign = campaign
	file, err := loader.Open(r, options.File)
	if err != nil {
		return nil, invalid("%v", err)
	}
	defer file.Close()
	s := a.newSieve(file, options)
	if options.DryRun {
		err = s.run(ctx, func([]outbox.Imported) error { return nil })
	} else {
		err = a.store(ctx, s)
	}
	return s.result, err
}

// Now is the database's time, which spans must count from, since daemons judge by it.
func (a *App) Now() time.Time {
	if a.Store == nil {
		return time.Now()
	}
	return a.Store.Now()
}

func defaultCampaign(file loader.Options) string {
	const longest = 80
	name := []rune(sms.Printable(strings.TrimSuffix(filepath.Base(cmp.Or(file.Name, "import")), filepath.Ext(file.Name))))
	return string(name[:min(len(name), longest)]) + "-" + file.Now.Format(time.DateOnly)
}

func (a *App) store(ctx context.Context, s *sieve) error {
	job, err := a.beginImport(ctx, s.options)
	if err != nil {
		return err
	}
	if err = a.storeRows(ctx, s, job); err == nil && s.result.Queued > 0 {
		if err = job.Commit(ctx, s.options.Change.apply); err == nil {
			return nil
		}
	}
	ctx = context.WithoutCancel(ctx)
	committed, abandonErr := job.Abandon(ctx)
	switch {
	case committed: // only the answer to the commit was lost
		return nil
	case abandonErr != nil:
		return cmp.Or(err, abandonErr) // its lease will lapse, and the next import or a daemon will clean up
	default:
		return cmp.Or(err, a.Store.ClearAbandoned(ctx))
	}
}

func (a *App) beginImport(ctx context.Context, options ImportOptions) (*outbox.Import, error) {
	for waited := false; ; waited = true {
		job, err := a.Store.BeginImport(ctx, options.Campaign)
		if !errors.Is(err, outbox.ErrImportBusy) {
			return job, err
		}
		if !waited && options.Waiting != nil {
			options.Waiting()
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// storeRows checks one batch while it stores another, and keeps the lease however slow the file is.
func (a *App) storeRows(ctx context.Context, s *sieve, job *outbox.Import) error {
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []outbox.Imported, 1)
	group.Go(func() error {
		defer close(batches)
		if err := a.Store.ClearAbandoned(ctx); err != nil {
			return err
		}
		return s.run(ctx, func(batch []outbox.Imported) error {
			select {
			case batches <- batch:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() (err error) {
		for err == nil {
			select {
			case batch, more := <-batches:
				if !more {
					return nil
				}
				err = job.Add(ctx, batch)
			case <-time.After(outbox.ImportLease / 4):
				err = job.Renew(ctx)
			}
		}
		return err
	})
	return group.Wait()
}
