package outbox

import (
	"context"
	"slices"
	"time"

	"smsd/internal/sms"
)

func (q *session) campaigns(where string, args ...any) (campaigns []*sms.Campaign) {
	q.visitCampaigns(func(c *sms.Campaign) { campaigns = append(campaigns, c) }, where, args...)
	q.sync()
	return campaigns
}

// visitCampaigns does so by the next sync.
func (q *session) visitCampaigns(visit func(*sms.Campaign), where string, args ...any) {
	var c sms.Campaign
	var hours []byte
	var ttl int64
	q.rows(`SELECT name, priority, paused, hours, ttl_ms, budget, essential, redact, created_ms, cancelled_ms FROM sms_campaign WHERE `+where, args...).
		later([]any{&c.Name, &c.Priority, &c.Paused, &hours, &ttl, &c.Budget, &c.Essential, &c.Redact, &c.Created, &c.Cancelled}, func() {
			c.TTL, c.Window = time.Duration(ttl)*time.Millisecond, sms.Window{}
			if len(hours) > 0 {
				q.fail(c.Window.UnmarshalText(hours))
			}
			visit(new(c))
		})
}

// Campaign returns a campaign's settings, creating it if it is new.
func (tx *Tx) Campaign(name string) *sms.Campaign {
	if tx.view != nil && tx.view.Campaigns[name] != nil {
		return tx.view.Campaigns[name]
	}
	if c := tx.known[name]; c != nil {
		return c
	}
	if tx.readCampaigns([]string{name}); tx.known[name] == nil {
		tx.SaveCampaign(&sms.Campaign{Name: name, Created: tx.Now})
	}
	return tx.known[name]
}

// readCampaigns reads in one query what Campaign would read one by one.
func (tx *Tx) readCampaigns(names []string) {
	unread := slices.DeleteFunc(names, func(name string) bool { return tx.known[name] != nil })
	for _, c := range tx.campaigns(`name IN (?)`, in(unread)) {
		tx.known[c.Name] = c
	}
}

func (tx *Tx) withCampaigns(rows []*Row) []*Row {
	tx.readCampaigns(distinct(rows, func(r *Row) string { return r.Campaign }))
	return rows
}

// SaveCampaign writes a campaign's settings.
func (tx *Tx) SaveCampaign(c *sms.Campaign) {
	tx.known[c.Name] = new(*c) // c may belong to a view
	hours := ""
	if !c.Window.IsZero() {
		hours = c.Window.String()
	}
	tx.exec(`INSERT INTO sms_campaign (name, priority, paused, hours, ttl_ms, budget, essential, redact, created_ms, cancelled_ms, turn)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) `+
		replacing("priority", "paused", "hours", "ttl_ms", "budget", "essential", "redact", "cancelled_ms", "turn"),
		c.Name, c.Priority, c.Paused, hours, c.TTL.Milliseconds(), c.Budget, c.Essential, c.Redact, c.Created, c.Cancelled, tx.turn)
}

func (tx *Tx) changeCampaign(name string, change func(*sms.Campaign)) *sms.Campaign {
	c := tx.Campaign(name)
	ttl := c.TTL
	change(c)
	tx.SaveCampaign(c)
	if c.TTL != ttl { // any row may now be the first to expire
		tx.exec(`UPDATE sms_lane SET expires_ms = 0, turn = ? WHERE campaign = ?`, tx.turn, name)
	}
	return c
}

// ChangeCampaign applies change to a campaign, which need not exist yet.
func (s *Store) ChangeCampaign(ctx context.Context, name string, change func(*sms.Campaign)) (changed sms.Campaign, err error) {
	err = s.write(ctx, func(tx *Tx) { changed = *tx.changeCampaign(name, change) })
	return changed, err
}

// FindCampaign returns a campaign's settings, and whether it has any settings or messages.
func (s *Store) FindCampaign(ctx context.Context, name string) (campaign sms.Campaign, found bool, err error) {
	campaign.Name = name
	err = s.snapshot(ctx, func(q *session) {
		if stored := q.campaigns(`name = ?`, name); len(stored) > 0 {
			campaign, found = *stored[0], true
			return
		}
		found = q.rows(`SELECT 1 FROM sms FORCE INDEX (sms_order) WHERE lane = 0 AND `+uncheckedCampaign+` = ? LIMIT 1`, name).
			into(new(int))
	})
	return campaign, found, err
}

// markRunning notes that campaigns have work, if a hook wants to hear when it ends.
func (tx *Tx) markRunning(names ...string) {
	if tx.subscribed(sms.CampaignFinished) {
		tx.exec(`UPDATE sms_campaign SET running = 1 WHERE running = 0 AND name IN (?)`, in(names))
	}
}

// AnnounceFinished stores an event for each running campaign that has no messages left.
func (s *Store) AnnounceFinished(ctx context.Context) error {
	if len(s.subscribers(sms.CampaignFinished)) == 0 {
		return nil
	}
	finished := func(q *session) []string {
		return column[string](q.rows(`SELECT name FROM sms_campaign WHERE running = 1
			AND name NOT IN (SELECT campaign FROM sms_lane WHERE head_due <> ? AND hidden = 0)
			AND name NOT IN (SELECT campaign FROM sms_claim)
			AND NOT `+anyUnchecked, sms.Never))
	}
	var names []string
	if err := s.read(ctx, func(q *session) { names = finished(q) }); err != nil || len(names) == 0 {
		return err
	}
	return s.write(ctx, func(tx *Tx) {
		for _, name := range finished(tx.session) {
			data := campaignEvent{Campaign: name, Counts: map[sms.State]int64{}}
			for _, total := range tx.totals(`campaign = ?`, name) {
				data.Counts[total.State] += total.Messages
				data.Cost += total.Cost
			}
			announce(tx, sms.CampaignFinished, "", data)
			tx.exec(`UPDATE sms_campaign SET running = 0 WHERE name = ?`, name)
		}
	})
}
