package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/loader"
	"smsd/internal/sms"
)

// importFlags are shared by import and demo.
type importFlags struct {
	app.ImportOptions
	text, textFile, template, rejects string
}

func addFileFlags(flags *pflag.FlagSet, file *loader.Options, region *sms.Region) {
	addRegionFlag(flags, region)
	flags.StringVar(&file.PhoneColumn, "phone-column", "", "the `column` of numbers, by name or position")
	flags.StringVar(&file.Sheet, "sheet", "", "a workbook's `sheet`, by name or position")
	flags.StringVar(&file.Encoding, "encoding", "", "the `charset` of a file that is not UTF-8, such as windows-1252 or gb18030")
	flags.StringVar(&file.Delimiter, "delimiter", "", "a `character`, or comma, semicolon, tab or pipe")
}

func (f *importFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Campaign, "campaign", "", "the campaign's `name` (default: the file's name and today's date)")
	flags.StringVar(&f.text, "text", "", "the `template` for every row, such as 'Hi {{name|there}}'")
	flags.StringVar(&f.textFile, "text-file", "", "a `file` that holds the template")
	flags.StringVar(&f.template, "template", "", "the `name` of a [[template]] in the config")
	flags.StringVar(&f.File.TextColumn, "text-column", "", "the `column` of texts, by name or position")
	addFileFlags(flags, &f.File, &f.Region)
	flags.BoolVar(&f.File.Smart, "smart", false, "replace curly quotes and the like where that saves a segment")
	flags.StringVar(&f.Sender, "sender", "", "the `name` or number to send from")
	flags.IntVar(&f.Priority, "priority", 0, "higher goes first")
	flags.Var(momentFlag(&f.At), "at", "when to send: a time, or a span such as 2h")
	flags.Var(momentFlag(&f.Expires), "expires", "when it is too late: a time, or a span from the send time")
	flags.Var(optional(&f.Change.Window, "hours", sms.ParseWindow), "window", `hours in each recipient's own time, such as "Mon-Fri 09:00-20:00"`)
	flags.Var(optional(&f.Change.Budget, "amount", sms.ParseMoney), "budget", "pause the campaign before its cost passes this")
	flags.BoolVar(&f.DryRun, "dry-run", false, "show what would be sent and the cost, and store nothing")
	flags.BoolVar(&f.Strict, "strict", false, "queue nothing if any row is bad")
	flags.StringVar(&f.rejects, "rejects", "", "write bad rows to this `file`, to mend and import again")
	flags.BoolVar(&f.AllowRepeats, "allow-repeats", false, "also queue rows that were imported lately")
}

// notes says what the flags have done that a person might not expect.
func (f *importFlags) notes(result *app.ImportResult) (notes []string) {
	if at := f.At.Time; !at.IsZero() && at.Before(time.Now()) && result.Queued > 0 {
		notes = append(notes, "--at "+localTime(sms.InstantOf(at))+" has passed, so it delays nothing")
	}
	if f.rejects != "" && result.Rejected > 0 {
		notes = append(notes, "the rejected rows are in "+f.rejects+", to mend and import with the same flags")
	}
	return notes
}

// readTemplate returns nil when the texts are in the file.
func (f *importFlags) readTemplate(cfg *config.Config) (*sms.Template, error) {
	text := f.text
	if f.template != "" {
		for _, template := range cfg.Templates {
			if template.Name == f.template {
				return template.Text, nil
			}
		}
		return nil, fmt.Errorf("the config has no [[template]] named %q", f.template)
	}
	if f.textFile != "" {
		var err error
		if text, err = readTextFile(f.textFile); err != nil {
			return nil, err
		}
	}
	if text == "" {
		return nil, nil //nolint:nilnil // there is no template
	}
	return sms.ParseTemplate(text)
}

func readTextFile(path string) (string, error) {
	const limit = 64 << 10
	file, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, limit+1), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	switch {
	case err != nil:
		return "", err
	case strings.ContainsAny(text, "\uFFFD\x00"):
		return "", fmt.Errorf("%s is not UTF-8; save it as UTF-8", path)
	case text == "" || len(data) > limit:
		return "", fmt.Errorf("%s must hold one message's text, of at most 64 KiB", path)
	default:
		return text, nil
	}
}
