// Command smsd imports, sends and reports on bulk SMS.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"smsd/internal/sms"
)

// version is set by a release build.
var version string

// Exit statuses.
const (
	exitError      = 1
	exitUsage      = 2
	exitIncomplete = 3
)

// errIncomplete ends an import or a run that has already reported its rejected, failed or unknown messages.
var errIncomplete = errors.New("finished, but not for every message")

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	c := &cli{}
	command, err := c.rootCommand().ExecuteContextC(ctx)
	c.close()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errIncomplete):
		return exitIncomplete
	case !c.started || errors.As(err, &usageError{}):
		fmt.Fprintf(os.Stderr, "smsd: %v\nSee %s --help.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return exitUsage
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "smsd:", sms.Printable(err.Error()))
	return exitError
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "smsd",
		Short: "Send bulk SMS through your provider, losing none and texting nobody twice",
		Example: `  smsd demo                              try it on a fake carrier
  smsd init --provider twilio --region US
  smsd import customers.csv --dry-run    see what it would send, and the cost
  smsd import customers.csv --send
  smsd status`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(refuseEmptyFlags(cmd.Flags()), refuseRivalFlags(cmd.Flags()))
			c.started = err == nil
			return err
		},
	}
	root.PersistentFlags().StringVar(&c.configPath, "config", cmp.Or(os.Getenv("SMSD_CONFIG"), "config.toml"), "settings `file`; or set SMSD_CONFIG")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	root.PersistentFlags().BoolVarP(&c.yes, "yes", "y", false, "do not ask for confirmation")
	root.SetFlagErrorFunc(explainFlag)
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Sending:", c.importCommand(), c.withRegion(c.sendCommand()), c.runCommand())
	group("Reports:", c.statusCommand(), c.withRegion(c.showCommand()), c.exportCommand(), c.withRegion(c.repliesCommand()))
	group("Control:", c.pauseCommand(), c.resumeCommand(), c.cancelCommand(), c.retryCommand(), c.campaignCommand(), c.optOutCommand())
	group("Setting up:", c.demoCommand(), c.initCommand(), c.checkCommand(), c.migrateCommand(), simulateCommand())
	group("Erasing:", c.purgeCommand(), c.withRegion(c.forgetCommand()))
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
