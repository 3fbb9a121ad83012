package smpp

import (
	"errors"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"smsd/internal/provider"
)

func TestValidateNamesTheKey(t *testing.T) {
	for line, key := range map[string]string{
		`address = "smpp://host:2775"`:     "address",
		`address = "host"`:                 "address",
		`address = "u:s3cret@host:2775"`:   "address",
		`system_id = ""`:                   "system_id",
		`password = "s3cret\n"`:            "password",
		`bind = "receiver"`:                "bind",
		`long_messages = "sar"`:            "long_messages",
		`id_base = "hex"`:                  "id_base",
		`country_code = "GB"`:              "country_code",
		`tls_ca = "ca.pem"`:                "tls_ca",
		"tls = true\ntls_ca = 'ca.pem'":    "tls_ca",
		`statuses = { "1025" = "account"}`: "statuses",
		`statuses = { 0x1 = "accepted"}`:   "statuses.0x1",
	} {
		settings := newSetup("127.0.0.1:2775").Settings
		must(t, settings.Validate())
		must(t, toml.Unmarshal([]byte(line), settings))
		err, ok := errors.AsType[*provider.SettingError](settings.Validate())
		if !ok || err.Key != key || strings.Contains(err.Error(), password) {
			t.Errorf("%s: got %v, want a fault of %s", line, err, key)
		}
	}
}
