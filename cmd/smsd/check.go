package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"smsd/internal/config"
	"smsd/internal/daemon"
	"smsd/internal/outbox"
	"smsd/internal/provider"
)

type finding struct {
	Part   string `json:"part"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func (c *cli) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Test the config, the database and each provider, without sending",
		Example: `  smsd check --config /etc/smsd/config.toml`,
		Args:    takes(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(c.configPath, config.NeedAll)
			if err != nil {
				return err
			}
			var findings []finding
			var rows [][]string
			var firstFailure error
			note := func(part string) func(string, error) {
				return func(detail string, err error) {
					if err != nil {
						if detail = err.Error(); firstFailure == nil {
							firstFailure = fmt.Errorf("%s: %w", part, err)
						}
					}
					findings = append(findings, finding{part, err == nil, detail})
					rows = append(rows, []string{orElse(err == nil, "ok", "FAILED"), part, detail})
				}
			}
			note("config")(cfg.Path, nil)
			note("database")(checkDatabase(cmd.Context(), cfg))
			for _, settings := range cfg.Providers {
				note("provider " + settings.Name)(checkProvider(cmd.Context(), cfg, settings))
			}
			if len(cfg.Providers) == 0 {
				note("provider")("", daemon.ErrNoProvider)
			}
			return errors.Join(report(c, findings, func(p *page) { p.table(rows) }), firstFailure)
		},
	}
}

func checkDatabase(ctx context.Context, cfg *config.Config) (string, error) {
	store, err := outbox.Open(ctx, cfg.Database.URL, outbox.Options{MustExist: true})
	if errors.Is(err, outbox.ErrEmpty) {
		return "it is empty, and will be set up on first use", nil
	} else if err != nil {
		return "", err
	}
	return store.String(), store.Close()
}

func checkProvider(ctx context.Context, cfg *config.Config, settings config.Provider) (string, error) {
	gateway, err := settings.Settings.Open(cfg.Env(settings))
	if err != nil {
		return "", err
	}
	defer gateway.Close()
	checker, ok := gateway.(provider.Checker)
	if !ok {
		return "its settings are complete", nil
	}
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout)
	defer cancel()
	return checker.Check(ctx)
}
