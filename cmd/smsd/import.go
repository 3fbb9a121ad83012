package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/outbox"
)

func (c *cli) importCommand() *cobra.Command {
	var flags importFlags
	var send bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Queue the messages in a CSV or XLSX file (- is standard input)",
		Example: `  smsd import contacts.csv --dry-run
  smsd import orders.xlsx --region GB --text 'Hi {{First Name|there}}, order {{order}} is ready'
  smsd import list.csv --window 09:00-20:00 --budget 250 --rejects bad.csv --send`,
		Args: takes("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := openInput(args[0], &flags.File)
			if err != nil {
				return err
			}
			defer file.Close()
			a, err := c.openForImport(cmd, flags.DryRun, send)
			if err != nil {
				return err
			}
			result, err := c.importFile(cmd.Context(), a, file, &flags)
			if err != nil {
				return err
			}
			return c.finishImport(cmd.Context(), a, result, send)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&send, "send", false, "then send the campaign, and report")
	return cmd
}

// openForImport lets a dry run do without a config, and never has it create a database.
func (c *cli) openForImport(cmd *cobra.Command, dryRun, send bool) (*app.App, error) {
	needs := config.NeedDatabase
	if send {
		needs = config.NeedAll
	}
	cfg, err := config.Load(c.configPath, needs)
	switch named := cmd.Flags().Changed("config") || os.Getenv("SMSD_CONFIG") != ""; {
	case dryRun && !named && errors.Is(err, fs.ErrNotExist):
		return app.New(nil, config.Default()), nil
	case err != nil:
		return nil, err
	case send && len(cfg.Providers) == 0:
		return nil, daemon.ErrNoProvider
	}
	a, err := c.open(cmd.Context(), cfg, outbox.Options{MustExist: dryRun})
	if errors.Is(err, outbox.ErrEmpty) {
		return app.New(nil, cfg), nil
	}
	return a, err
}

// importFile shows a preview and asks first, if there is someone to ask.
func (c *cli) importFile(ctx context.Context, a *app.App, file io.ReadSeeker, flags *importFlags) (*app.ImportResult, error) {
	err := checkTimes(flags.At, flags.Expires)
	if err != nil {
		return nil, err
	}
	if flags.File.Text, err = flags.readTemplate(a.Config); err != nil {
		return nil, err
	}
	if c.asks() && !flags.DryRun {
		if err := c.confirmImport(ctx, a, file, *flags); err != nil {
			return nil, err
		}
	}
	return importOnce(ctx, a, file, *flags)
}

func (c *cli) confirmImport(ctx context.Context, a *app.App, file io.ReadSeeker, flags importFlags) error {
	if isPipe(file) {
		return usagef("a pipe can be read only once, so it cannot be previewed; add --yes to queue it")
	}
	flags.DryRun = true
	preview, err := importOnce(ctx, a, file, flags)
	if err == nil && preview.Queued > 0 {
		if err = printPage(os.Stderr, func(p *page) { p.preview(preview, a.Config) }); err == nil {
			err = c.confirm(ctx, "\nQueue %s?", app.Count(preview.Queued, "message"))
		}
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	return err
}

func importOnce(ctx context.Context, a *app.App, file io.ReadSeeker, flags importFlags) (result *app.ImportResult, err error) {
	options := flags.ImportOptions
	options.Waiting = func() { fmt.Fprintln(os.Stderr, "Waiting for another import to finish…") }
	progress, done := fileProgress(file)
	options.Progress = progress
	if flags.rejects != "" {
		var rejects *os.File
		if rejects, err = createRejects(flags.rejects, file); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, rejects.Close()) }()
		options.Rejects = rejects
	}
	result, err = a.Import(ctx, interruptible(ctx, file), options)
	done()
	switch {
	case err == nil:
		result.Notes = append(result.Notes, flags.notes(result)...)
	case errors.Is(err, app.ErrStrict):
		err = errors.Join(printPage(os.Stderr, func(p *page) { p.rejects(result.Rejects) }), err)
	case ctx.Err() != nil:
		err = errors.New("interrupted; nothing was queued")
	}
	return result, err
}

func createRejects(path string, input io.Reader) (*os.File, error) {
	if file, ok := input.(*os.File); ok {
		existing, _ := os.Stat(path) // nil if there is none
		if source, err := file.Stat(); err == nil && os.SameFile(existing, source) {
			return nil, usagef("--rejects would overwrite the file being imported; give it another name")
		}
	}
	return os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
}

func (c *cli) finishImport(ctx context.Context, a *app.App, result *app.ImportResult, send bool) (err error) {
	text := func(p *page) {
		if result.DryRun {
			p.preview(result, a.Config)
		} else {
			p.imported(result, send, c.asks() && result.Queued > 0)
		}
	}
	if send {
		err = c.sendImported(ctx, a, result, text)
	} else {
		err = report(c, result, text)
	}
	if err == nil && result.Rejected+result.Repeats > 0 {
		return errIncomplete
	}
	return err
}

// sendImported prints one JSON object: the import's fields, and the report under "status".
func (c *cli) sendImported(ctx context.Context, a *app.App, result *app.ImportResult, text func(*page)) error {
	if !c.json {
		if err := printPage(os.Stdout, func(p *page) { text(p); p.line("") }); err != nil {
			return err
		}
	}
	status, outcome := c.drain(ctx, a, result.Campaign)
	both := struct {
		*app.ImportResult
		Status *app.Status `json:"status"`
	}{result, status}
	err := report(c, both, func(p *page) {
		if status != nil {
			p.status(status)
		}
	})
	return cmp.Or(err, outcome)
}
