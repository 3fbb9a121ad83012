package dashboard

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"smsd/internal/app"
)

const (
	draftLife = 2 * time.Hour // since it was last looked at
	maxDrafts = 16
)

// draft is a campaign on its way from an upload to the queue.
type draft struct {
	ID   string
	List *upload

	mu     sync.Mutex // held for the whole of a request, so that a second click waits for the first
	form   form
	review *review           // nil until the form has passed
	queued *app.ImportResult // set once, by the confirmation
	testID int64

	used   time.Time // guarded by drafts.mu
	expiry *time.Timer
}

func (d *draft) address(page string) string { return "/new/" + d.ID + page }

// drafts are kept by this daemon alone, and for a while only.
type drafts struct {
	mu   sync.Mutex
	byID map[string]*draft
}

// add makes room by dropping the draft that has been left longest.
func (s *drafts) add(list *upload, f form) *draft {
	d := &draft{ID: rand.Text(), List: list, form: f, used: time.Now()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]*draft{}
	}
	if len(s.byID) == maxDrafts {
		s.dropLocked(slices.MinFunc(slices.Collect(maps.Values(s.byID)), func(a, b *draft) int { return a.used.Compare(b.used) }))
	}
	s.byID[d.ID], d.expiry = d, time.AfterFunc(draftLife, func() { s.drop(d) })
	return d
}

func (s *drafts) find(id string) (*draft, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.byID[id]
	if d == nil {
		return nil, missing("This upload is no longer here: it was discarded or left too long, or smsd was restarted. " +
			"If its campaign is not under Campaigns, upload the file again.")
	}
	d.used = time.Now()
	d.expiry.Reset(draftLife)
	return d, nil
}

func (s *drafts) drop(d *draft) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(d)
}

func (s *drafts) dropLocked(d *draft) {
	delete(s.byID, d.ID)
	d.expiry.Stop()
	d.List.close()
}

type draftHandler func(*visit, *draft) error

// withDraft leads every request for a draft that has been queued to its campaign.
func (d *dashboard) withDraft(handle draftHandler) handler {
	return func(v *visit) error {
		found, err := d.drafts.find(v.r.PathValue("id"))
		if err != nil {
			return err
		}
		v.takeTime()
		found.mu.Lock()
		defer found.mu.Unlock()
		if found.queued != nil {
			return reportQueued(v, found.queued)
		}
		return handle(v, found)
	}
}

func (d *dashboard) discard(v *visit, unwanted *draft) error {
	d.drafts.drop(unwanted)
	return v.report("/new", "Discarded "+unwanted.List.Name+".", nil)
}
