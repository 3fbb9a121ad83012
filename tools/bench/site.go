package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"smsd/internal/sms"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

const (
	sender = "Acme"
	token  = "bench-token-0123456789abcdef"
)

// site is a database, which may outlive a trial.
type site struct {
	url     string
	next    int  // the first person who has had no message here
	backlog list // the paused campaign of a crowded site
}

// newSite returns a database that goes with the trial.
func (t *trial) newSite() *site {
	s := &site{url: t.backend.create(t.dir)}
	if !t.session.keep {
		t.cleanup(func() { drop(s.url) })
	}
	return s
}

// newList takes the next count people, so that no import is a repeat.
func (s *site) newList(count int) list {
	s.next += count
	return list{s.next - count, count, rig.Text}
}

// smsd is the binary set up on a site, for one trial.
type smsd struct {
	*site
	t      *trial
	config rig.Config // may be changed between commands
	env    []string   // for what is timed
	daemon *rig.Daemon
	sent   int // what had gone out when the daemon started
}

func (t *trial) install(s *site, providers ...rig.Provider) *smsd {
	d := &smsd{site: s, t: t, config: rig.Config{
		Database: rig.Database{URL: s.url}, Messages: rig.Messages{Sender: sender}, Providers: providers,
	}}
	d.run("migrate")
	return d
}

// listen turns the server on.
func (d *smsd) listen() {
	d.config.Server = rig.Server{Listen: loopback(testenv.FreePort()), Token: token}
}

func (d *smsd) binary() *rig.Smsd { return get(rig.New(d.t.session.smsd, d.t.dir, "smsd", d.config)) }

// timedBinary has the environment of -env.
func (d *smsd) timedBinary(command string) *rig.Smsd {
	binary := d.binary()
	for _, pair := range slices.Concat(d.env, d.t.session.env) {
		binary.Env = append(binary.Env, strings.ReplaceAll(pair, "{}", d.t.slug()+"-"+command))
	}
	return binary
}

// run runs a command that is not timed.
func (d *smsd) run(args ...string) []byte {
	return get(d.binary().Run(d.t.ctx, append(args, "--yes")...))
}

func (d *smsd) counts() map[sms.State]int { return get(d.binary().Counts(d.t.ctx)) }

func (d *smsd) connect() *sql.DB {
	db := get(testenv.Open(d.url))
	d.t.cleanup(func() { db.Close() })
	return db
}

func (d *smsd) countRows(from string) (n int) {
	must(queryRow(d.url, `SELECT COUNT(*) FROM `+from, &n))
	return n
}

// queue imports a list, untimed.
func (d *smsd) queue(l list, flags ...string) {
	out := d.run(slices.Concat([]string{"import", d.t.writeCSV(l.messages()), "--json"}, flags)...)
	expect("rows queued", int(gjson.GetBytes(out, "queued").Int()), l.count)
}

// timing is a command that has been timed from its start to its exit.
type timing struct {
	meter
	ended  time.Time
	peak   float64 // MB
	output []byte
}

func (c timing) took() time.Duration { return c.ended.Sub(c.began) }

func (c timing) rate(label string, n int) figure { return c.meter.rate(label, n, c.ended) }

func (d *smsd) timed(args ...string) timing {
	cmd := d.timedBinary(args[0]).Command(d.t.ctx, append(args, "--yes")...)
	stdout := get(os.Create(d.t.path("output")))
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr

	c := timing{meter: d.t.startMeter()}
	process := get(testenv.StartProcess(cmd))
	for c.ended.IsZero() {
		select {
		case <-process.Exited():
			c.ended = time.Now()
		case <-time.After(20 * time.Millisecond):
			c.peak = max(c.peak, peakMemory(cmd.Process.Pid))
		}
	}
	if !cmd.ProcessState.Success() {
		must(fmt.Errorf("smsd %s: %v: %s", args[0], cmd.ProcessState, &stderr))
	}
	d.t.commandCPU += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	get(stdout.Seek(0, io.SeekStart))
	c.output = get(io.ReadAll(stdout))
	return c
}

// start runs the daemon, and returns a meter that began just before it.
func (d *smsd) start() meter {
	d.sent = wentOut(d.counts())
	binary := d.timedBinary("run")
	m := d.t.startMeter()
	daemon := get(binary.Start("run"))
	d.daemon, d.t.senders = daemon, []int{daemon.PID()}
	d.t.supervise(daemon.Process, func() error { return daemon.Wait(d.t.ctx) })
	if d.config.Server.Listen != "" {
		d.t.awaitListener(d.config.Server.Listen)
	}
	return m
}

// stop ends the daemon, and returns how many messages it has recorded as sent.
func (d *smsd) stop() int {
	must(d.daemon.Stop(d.t.ctx))
	d.t.senders = nil
	return wentOut(d.counts()) - d.sent
}

func wentOut(counts map[sms.State]int) int { return counts[sms.Sent] + counts[sms.Delivered] }

// finish stops the daemon once the whole list has arrived, and checks both its record and the carrier's.
func (d *smsd) finish(c carrier, l list) {
	c.awaitAll(l)
	expect("messages recorded as sent", d.stop(), l.count)
	must(l.verify(c.Arrivals(), l.count))
}
