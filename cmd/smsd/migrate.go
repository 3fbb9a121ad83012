package main

import (
	"github.com/spf13/cobra"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/outbox"
)

func (c *cli) migrateCommand() *cobra.Command {
	var adopt bool
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Set up or upgrade the database's tables",
		Example: `  smsd migrate
  smsd migrate --adopt`,
		Args: takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(c.configPath, config.NeedDatabase)
			if err == nil && adopt {
				err = c.confirm(cmd.Context(), "The old sender must be stopped first, or people will be texted twice. Is it stopped?")
			}
			if err != nil {
				return err
			}
			done, err := outbox.Migrate(cmd.Context(), cfg.Database.URL, adopt)
			if err != nil {
				return err
			}
			return report(c, done, func(p *page) {
				p.line("The schema is at version %d%s.", done.To, orElse(done.From == done.To, " already", ""))
				if done.Adopted > 0 {
					p.line("Kept %s in the paused campaign %s.", app.Count(done.Adopted, "row"), outbox.AdoptedCampaign)
					p.line("Make sure that the old sender is stopped, look at smsd export --campaign %s, then run smsd resume %[1]s.", outbox.AdoptedCampaign)
				}
				if done.KeptAs != "" {
					p.line("Some old columns have names that smsd uses, and were not carried over. The old table is kept as %s.", done.KeptAs)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&adopt, "adopt", false, "take over a table sms(id, phone, content) that another sender used")
	return cmd
}
