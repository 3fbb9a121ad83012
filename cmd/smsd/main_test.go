package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"smsd/internal/testenv"
)

// asCommand makes the test binary behave as smsd, so that tests drive real processes.
const asCommand = "SMSD_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	_ = flag.Set("test.parallel", "6") // most tests wait on a lease or a carrier; -parallel still overrides it
	testenv.Main(m)
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	t.Parallel()
	for _, command := range (&cli{}).rootCommand().Commands() {
		if command.Short == "" || !strings.Contains(command.Example, "smsd "+command.Name()) {
			t.Errorf("%s lacks a summary or an example", command.Name())
		}
	}
	s := newSite(t, "")
	s.smsd(0, "--help").says("import", "Examples:")
	s.smsd(0, "--version").says("smsd version")
}

func TestWrongUsageExitsTwo(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	for want, args := range map[string][]string{
		"Did you mean":                {"imprt"},
		"unknown flag":                {"status", "--nope"},
		"FILE is missing":             {"import"},
		"TEXT is missing":             {"send", phone(0)},
		`unexpected argument "there"`: {"send", phone(0), "Hi", "there"},
		"CAMPAIGN is missing":         {"cancel"},
		"--campaign is empty":         {"retry", "--state", "failed", "--campaign", ""},
		"--text is empty":             {"import", "list.csv", "--text", ""},
		"CAMPAIGN is empty":           {"cancel", ""},
		"give ids, or --state":        {"retry", "--state", "sent"},
		"--send and --dry-run":        {"import", "list.csv", "--send", "--dry-run"},
		"--before is missing":         {"purge"},
		"give a date too":             {"purge", "--before", "09:00"},
		"say add, remove":             {"optout"},
		`--window: `:                  {"campaign", "sale", "--window", "mornings"},
		"is not a whole number":       {"campaign", "sale", "--priority", "high"},
		"is not a message's id":       {"retry", "abc"},
		"use one of http":             {"init", "--provider", "pigeon"},
	} {
		s.smsd(exitUsage, args...).complains(want, "--help")
	}
	s.holdsOnly("config.toml")
}
