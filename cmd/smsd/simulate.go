package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"smsd/internal/simulator"
)

func simulateCommand() *cobra.Command {
	options := simulator.Options{CountOnly: true}
	var asJSON bool
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Run a fake carrier that texts nobody",
		Long: `Run a fake carrier that texts nobody, until interrupted, then print what it saw.

It takes messages at /send and shows its counts at /stats. To change how it
behaves while it runs, POST a flag's name and value to /behaviour.`,
		Example: `  smsd simulate --latency 100ms --errors 0.05
  smsd simulate --smpp 127.0.0.1:2775 --receipts
  curl -d outage=true http://127.0.0.1:9025/behaviour`,
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkCallbackRoute(options); err != nil {
				return err
			}
			carrier, err := simulator.Start(options)
			if err != nil {
				return err
			}
			cmd.PrintErrln("The fake carrier takes messages at", carrier.URL())
			if address := carrier.SMPPAddress(); address != "" {
				cmd.PrintErrln("and SMPP binds at", address)
			}
			<-cmd.Context().Done()
			carrier.Close()
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(carrier.Stats())
			}
			return printCarrierStats(cmd.OutOrStdout(), carrier.Stats())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.HTTP, "listen", "127.0.0.1:9025", "address for HTTP")
	flags.StringVar(&options.SMPP, "smpp", "", "address for SMPP, such as 127.0.0.1:2775")
	flags.StringVar(&options.CallbackURL, "callback-url", "", "where to post receipts and replies")
	flags.Uint64Var(&options.Seed, "seed", 1, "the same seed gives the same run of faults")
	flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	options.Behaviour.AddFlags(flags)
	return command
}

// checkCallbackRoute refuses receipts and replies that could never arrive.
func checkCallbackRoute(options simulator.Options) error {
	if options.CallbackURL == "" {
		if options.SMPP == "" && (options.Behaviour.Receipts || options.Behaviour.Stops > 0) {
			return errors.New("receipts and replies need --callback-url or --smpp to travel by")
		}
		return nil
	}
	if target, err := url.Parse(options.CallbackURL); err != nil || target.Host == "" ||
		(target.Scheme != "http" && target.Scheme != "https") {
		return errors.New("--callback-url must look like http://127.0.0.1:8025/callbacks/NAME/TOKEN")
	}
	return nil
}

func printCarrierStats(out io.Writer, stats simulator.Stats) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(label string, count int) { _, _ = fmt.Fprintf(table, "%s\t%d\n", label, count) }
	row("Arrivals", stats.Arrivals)
	for _, answer := range slices.Sorted(maps.Keys(stats.Answers)) {
		row("  "+answer.String(), stats.Answers[answer])
	}
	row("Reached a phone", stats.Received)
	row("Duplicates", stats.Duplicates)
	row("Segments in the fullest second", stats.FullestSecond)
	row("Receipts acknowledged", stats.Receipts)
	row("Replies acknowledged", stats.Replies)
	return table.Flush()
}
