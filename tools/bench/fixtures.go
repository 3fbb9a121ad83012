package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"smsd/internal/simulator"
	"smsd/internal/sms"
	"smsd/tools/internal/rig"
)

const (
	backlogCampaign = "backlog"
	shelfSize       = 1 << 12 // as in the outbox
	// bystanders is the first of the people who are kept apart from a site's own lists.
	bystanders = rig.People / 2
)

// fixture builds a site that later trials use too, unless it has been built.
func (t *trial) fixture(built **site, what string, build func(*smsd)) *site {
	if *built == nil {
		began := time.Now()
		d := t.install(&site{url: t.backend.create(get(os.MkdirTemp(t.session.dir, "fixture-")))})
		build(d)
		*built = d.site
		fmt.Fprintf(t.session.progress, "%-36s built %s in %s\n", t.title(), what, time.Since(began).Round(time.Second))
	}
	return *built
}

// crowdedSite has five million messages finished, and a million waiting in a paused campaign.
func (t *trial) crowdedSite() *site {
	return t.fixture(&t.backend.crowded, "the history and backlog", func(d *smsd) {
		d.makeHistory(t.scaled(5*million, 1000))
		d.backlog = list{bystanders, 0, rig.Text}
		d.extendBacklog(t.scaled(million, 1000))
		d.run("pause", backlogCampaign)
	})
}

func (d *smsd) extendBacklog(count int) {
	d.queue(list{d.backlog.first + d.backlog.count, count, rig.Text}, "--campaign", backlogCampaign)
	d.backlog.count += count
}

func (t *trial) optedOutSite() *site {
	return t.fixture(&t.backend.optedOut, "the opt-outs", func(d *smsd) {
		l := list{bystanders, t.scaled(million, 1000), rig.Text}
		d.run("optout", "import", t.writeCSV(l.sheet([]string{"phone"}, func(n int) []string { return []string{rig.Phone(n)} })))
		expect("opt-outs", d.countRows("sms_optout"), l.count)
	})
}

// makeHistory gives a new site at least n finished messages, and returns how
// many. One shelf is really sent, and the rest are copies of it.
func (d *smsd) makeHistory(n int) int {
	c := d.t.startCarrier(overHTTP, simulator.Behaviour{})
	d.config.Providers = []rig.Provider{c.provider()}
	l := d.newList(min(n, shelfSize))
	d.queue(l, "--campaign", "history")
	d.run("run", "--drain")
	must(l.verify(c.Arrivals(), l.count))

	shelves := (n + shelfSize - 1) / shelfSize
	total := shelves * l.count
	db := d.connect()
	defer db.Close()
	d.copyShelf(db, shelves)
	get(db.Exec(`UPDATE sms_meta SET logged = ?`, total))
	get(db.Exec(`UPDATE sms_total SET messages = messages * ?, segments = segments * ?, cost = cost * ?, last_id = ?`, shelves, shelves, shelves, total))
	// New ids must follow those of the copies.
	get(db.Exec(`INSERT INTO sms (id, phone, content) SELECT MAX(id) + 1, '', '' FROM sms_log`))
	get(db.Exec(`DELETE FROM sms`))
	expect("rows of history", d.countRows("sms_log"), total)
	expect("messages that status counts as sent", d.counts()[sms.Sent], total)
	return total
}

// copyShelf fills the shelves after the first. Numbers and provider ids differ
// from shelf to shelf, and stay in random order within each.
func (d *smsd) copyShelf(db *sql.DB, shelves int) {
	changed := map[string]string{
		"id":          `id + %[2]d`,
		"shelf":       `%[1]d`,
		"phone":       `CONCAT('+1202', 2000000 + (id + %[2]d) * 4944271 %% 8000000)`,
		"provider_id": `CONCAT(SUBSTR(provider_id, 1, 12), '%04[1]x')`,
		"import_id":   `0`,
		"fingerprint": `0`,
	}
	get(db.Exec(`CREATE TABLE seed AS SELECT * FROM sms_log ORDER BY id`)) // copying a table into itself goes through a temporary one
	rows := get(db.Query(`SELECT * FROM seed LIMIT 0`))
	columns := get(rows.Columns())
	must(cmp.Or(rows.Err(), rows.Close()))
	for i, name := range columns {
		columns[i] = cmp.Or(changed[name], name)
	}
	copyRows := `INSERT INTO sms_log SELECT ` + strings.Join(columns, ", ") + ` FROM seed`

	group, ctx := errgroup.WithContext(d.t.ctx)
	if group.SetLimit(2); d.t.backend.server == nil {
		group.SetLimit(1)
		db.SetMaxOpenConns(1)
		get(db.Exec(`PRAGMA synchronous = OFF; PRAGMA cache_size = -32000`))
	}
	for shelf := 1; shelf < shelves; shelf++ {
		group.Go(func() error {
			_, err := db.ExecContext(ctx, fmt.Sprintf(copyRows, shelf, shelf*shelfSize))
			return err
		})
	}
	must(group.Wait())
	for shelf := 1; shelf < shelves; shelf++ {
		get(db.Exec(`INSERT INTO sms_shelf (id, opened_ms, closed_ms) SELECT ?, opened_ms, closed_ms FROM sms_shelf WHERE id = 0`, shelf))
	}
	get(db.Exec(`DROP TABLE seed`))
}
