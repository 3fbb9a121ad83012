package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/logs"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// cli holds the global flags, and what a command has opened.
type cli struct {
	configPath string
	json, yes  bool
	region     sms.Region

	started bool // the command line was understood
	closers []func()
}

func (c *cli) close() {
	for _, closer := range slices.Backward(c.closers) {
		closer()
	}
}

// withApp adapts a command that works on the outbox.
func (c *cli) withApp(run func(ctx context.Context, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(c.configPath, config.NeedDatabase)
		if err != nil {
			return err
		}
		cfg.Messages.Region = cmp.Or(c.region, cfg.Messages.Region)
		a, err := c.open(cmd.Context(), cfg, outbox.Options{})
		if err != nil {
			return err
		}
		return run(cmd.Context(), a, args)
	}
}

// withRegion gives --region to a command that takes a phone number.
func (c *cli) withRegion(cmd *cobra.Command) *cobra.Command {
	addRegionFlag(cmd.Flags(), &c.region)
	return cmd
}

func (c *cli) open(ctx context.Context, cfg *config.Config, options outbox.Options) (*app.App, error) {
	store, err := outbox.Open(ctx, cfg.Database.URL, options)
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, func() { _ = store.Close() }) // all is committed by then
	return app.New(store, cfg), nil
}

// logger logs to standard error, at the configured level or at least, whichever is quieter.
func (c *cli) logger(cfg *config.Config, least zerolog.Level) zerolog.Logger {
	level, _ := zerolog.ParseLevel(cfg.Log.Level) // the config has checked it
	log, flush := logs.New(os.Stderr, max(level, least), isTerminal(os.Stderr))
	c.closers = append(c.closers, flush)
	return log
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// report prints a result: as JSON, or by calling text.
func report[T any](c *cli, result T, text func(*page)) error {
	if c.json {
		return newEncoder(os.Stdout).Encode(result)
	}
	return printPage(os.Stdout, text)
}

// say reports a result that is one sentence.
func say[T any](c *cli, result T, format string, args ...any) error {
	return report(c, result, func(p *page) { p.line(format, args...) })
}

func (c *cli) asks() bool { return !c.yes && isTerminal(os.Stdin) && isTerminal(os.Stderr) }

var errDeclined = errors.New("nothing was changed")

// confirm asks only on a terminal.
func (c *cli) confirm(ctx context.Context, format string, args ...any) error {
	if !c.asks() {
		return nil
	}
	fmt.Fprintf(os.Stderr, format+" [y/N] ", args...)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
	}
	return errDeclined
}
