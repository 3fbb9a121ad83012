package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"smsd/examples"
	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/dispatch"
	"smsd/internal/outbox"
	"smsd/internal/simulator"
	"smsd/internal/sms"
)

const demoConfig = `
[dispatch]
backoff = "200ms"
max_backoff = "1s"

[server]
listen = "127.0.0.1:0"
token = %q

[[provider]]
name = "simulator"
type = "http"
url = %q
simulated = true
rate = "100/s"
cooldown = "500ms"
price = 0.0079
callback_token = %[1]q
`

// demo is a whole installation that lasts for one command.
type demo struct {
	*cli
	app     *app.App
	carrier *simulator.Carrier
}

func (c *cli) demoCommand() *cobra.Command {
	var flags importFlags
	var web bool
	cmd := &cobra.Command{
		Use:   "demo [FILE]",
		Short: "Do the whole job on a temporary database and a fake carrier",
		Long: `Import a file, send it to a fake carrier that has some errors and a short outage, and report.
It needs no config, texts nobody and keeps nothing.`,
		Example: `  smsd demo
  smsd demo customers.xlsx --region GB --text 'Hi {{name}}'
  smsd demo --web`,
		Args: takes("[FILE]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var list io.ReadSeeker = strings.NewReader(examples.Contacts)
			if flags.File.Name = "contacts.csv"; len(args) > 0 {
				file, err := openInput(args[0], &flags.File)
				if err != nil {
					return err
				}
				defer file.Close()
				list = file
			}
			c.yes = true
			err := c.runDemo(cmd.Context(), list, &flags, web)
			if errors.Is(err, errIncomplete) {
				return nil
			}
			return err
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&web, "web", false, "serve the dashboard on live simulated traffic, until interrupted")
	return cmd
}

func (c *cli) runDemo(ctx context.Context, list io.ReadSeeker, flags *importFlags, web bool) error {
	d, err := c.newDemo(ctx, flags.template != "")
	if err != nil {
		return err
	}
	result, err := c.importFile(ctx, d.app, list, flags)
	switch {
	case err != nil:
		return err
	case web:
		return d.serve(ctx)
	case flags.DryRun:
		return c.finishImport(ctx, d.app, result, false)
	}
	const sendingTime = 3 // seconds, whatever the size of the file
	d.app.Config.Providers[0].Rate.Count = max(100, result.Segments/sendingTime)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go d.stageOutage(ctx, result.Queued/3)
	if err := c.finishImport(ctx, d.app, result, true); c.json || (err != nil && !errors.Is(err, errIncomplete)) {
		return err
	}
	stats := d.carrier.Stats()
	return printPage(os.Stdout, func(p *page) {
		p.heading("The fake carrier's own count")
		p.line("  %s, %s reached a phone, %s", app.Count(stats.Arrivals, "request"), number(stats.Received), app.Count(stats.Duplicates, "duplicate"))
		p.heading("To send for real: smsd init --provider TYPE, in a folder of your own.")
	})
}

func (c *cli) newDemo(ctx context.Context, needsTemplates bool) (*demo, error) {
	dir, err := os.MkdirTemp("", "smsd-demo-")
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, func() { _ = os.RemoveAll(dir) }) // the system clears what is left
	carrier, err := simulator.Start(simulator.Options{Seed: 1, CountOnly: true, Behaviour: simulator.Behaviour{
		Latency: 30 * time.Millisecond, Errors: 0.04,
		Decide: func(m simulator.Message) simulator.Answer {
			if strings.HasSuffix(m.To, "13") {
				return simulator.Refuse
			}
			return simulator.Usual
		},
	}})
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, carrier.Close)
	cfg, err := config.Parse(fmt.Sprintf(demoConfig, rand.Text(), carrier.URL()), filepath.Join(dir, "config.toml"), config.NeedAll)
	if err != nil {
		return nil, err
	}
	if needsTemplates {
		own, err := config.Load(c.configPath, 0)
		if err != nil {
			return nil, err
		}
		cfg.Templates = own.Templates
	}
	a, err := c.open(ctx, cfg, outbox.Options{})
	return &demo{c, a, carrier}, err
}

// stageOutage takes the carrier down for a moment, once it has seen so many requests.
func (d *demo) stageOutage(ctx context.Context, after int) {
	if d.carrier.Wait(ctx, max(after, 10)) != nil {
		return
	}
	behaviour := d.carrier.Behaviour()
	defer d.carrier.Set(behaviour)
	behaviour.Outage = true
	d.carrier.Set(behaviour)
	sleep(ctx, 1200*time.Millisecond)
}

func (d *demo) serve(ctx context.Context) error {
	cfg := d.app.Config
	cfg.Providers[0].Rate.Count = 25
	behaviour := d.carrier.Behaviour()
	behaviour.Receipts, behaviour.ReceiptDelay, behaviour.Undelivered, behaviour.Stops = true, 2*time.Second, 0.03, 0.002
	d.carrier.Set(behaviour)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(d.trickle(ctx)) }()
	err := daemon.Run(ctx, daemon.Options{
		Config: cfg, Dispatch: dispatch.Options{Log: d.logger(cfg, zerolog.WarnLevel)},
		Listening: func(address string) {
			d.carrier.SetCallbackURL("http://" + address + "/callbacks/simulator/" + cfg.Server.Token)
			fmt.Printf("Open http://%s/login#token=%s\nThe traffic is simulated. Press Ctrl-C to stop.\n", address, cfg.Server.Token)
		},
	})
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cmp.Or(err, cause)
	}
	return err
}

// trickle queues order updates, as a shop would, until ctx ends.
func (d *demo) trickle(ctx context.Context) error {
	areas := []int{202, 212, 312, 415, 617}
	for order := 1000; sleep(ctx, time.Duration(40+order%97*3)*time.Millisecond); order++ {
		message, err := d.app.Check(sms.Draft{
			Phone: fmt.Sprintf("+1%d55501%02d", areas[order/100%len(areas)], order%100), Campaign: "order-updates", Priority: 1,
			Content: fmt.Sprintf("Your order A%d has shipped.", order),
		})
		if err == nil {
			_, err = d.app.Queue(ctx, outbox.Request{Messages: []sms.Message{message}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
