package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"smsd/internal/config"
	"smsd/internal/provider/catalog"
)

func (c *cli) initCommand() *cobra.Command {
	var options config.StarterOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config for your provider and region",
		Example: `  smsd init --provider twilio --region US
  smsd init --provider smpp --database 'mysql://smsd:${DB_PASSWORD}@db:3306/smsd' --server`,
		Args: takes(),
		RunE: func(*cobra.Command, []string) error {
			text, err := config.Starter(options)
			if err != nil {
				return usageError{err}
			}
			file, err := os.OpenFile(filepath.Clean(c.configPath), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists already; edit it, or name another file with --config", c.configPath)
			} else if err != nil {
				return err
			}
			_, err = file.WriteString(text)
			if err = errors.Join(err, file.Close()); err != nil {
				return err
			}
			return say(c, map[string]string{"config": c.configPath}, "Wrote %s. Fill in its [[provider]] block, then run smsd check.", c.configPath)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Provider, "provider", "http", "its `type`: "+strings.Join(catalog.Types(), ", "))
	flags.StringVar(&options.Region, "region", "", "the country `code` for numbers that have none, such as GB")
	flags.StringVar(&options.DatabaseURL, "database", "", "its `url` (default sqlite:smsd.db)")
	flags.BoolVar(&options.Server, "server", false, "switch on the API, the dashboard and callbacks")
	return cmd
}
