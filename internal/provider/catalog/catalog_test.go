package catalog_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"smsd/internal/config"
	"smsd/internal/provider"
	"smsd/internal/provider/catalog"
)

var (
	envName       = regexp.MustCompile(`\$\{(\w+)\}`)
	commentedTOML = regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`)
	exampleBlock  = regexp.MustCompile("(?s)```toml\n(.*?)```")
)

// parse reads settings with every ${NAME} set. Nothing is opened.
func parse(t *testing.T, text string) {
	t.Helper()
	for _, name := range envName.FindAllStringSubmatch(text, -1) {
		value := "12345"
		switch {
		case strings.HasSuffix(name[1], "_URL"):
			value = "http://127.0.0.1:1"
		case strings.HasSuffix(name[1], "_ADDRESS"):
			value = "127.0.0.1:1"
		case strings.HasSuffix(name[1], "_TOKEN"):
			value = "0123456789abcdef0123456789"
		}
		t.Setenv(name[1], value)
	}
	if _, err := config.Parse(text, "config.toml", config.NeedAll); err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
}

func TestStartersAreValidWithAndWithoutTheirCommentedLines(t *testing.T) {
	for _, typ := range catalog.Types() {
		gateway, _ := catalog.Lookup(typ)
		text := "[[provider]]\nname = \"main\"\ntype = \"" + typ + "\"\n" + gateway.Starter
		parse(t, text)
		parse(t, commentedTOML.ReplaceAllString(text, "$1"))
	}
}

func TestDefaultsAloneNameAMissingKey(t *testing.T) {
	for _, typ := range catalog.Types() {
		gateway, _ := catalog.Lookup(typ)
		if _, ok := errors.AsType[*provider.SettingError](gateway.New().Validate()); !ok {
			t.Errorf("%s is valid with no settings", typ)
		}
	}
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/providers.md")
	examples := exampleBlock.FindAllSubmatch(manual, -1)
	if len(examples) == 0 {
		t.Fatal("no examples found", err)
	}
	for _, example := range examples {
		parse(t, string(example[1]))
	}
}
