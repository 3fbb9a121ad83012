// Package smpp sends through an SMSC over SMPP 3.4, and takes its receipts and replies.
package smpp

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

// Starter is the block that smsd init writes.
const Starter = `address = "${SMPP_ADDRESS}"      # host:port
system_id = "${SMPP_SYSTEM_ID}"
password = "${SMPP_PASSWORD}"
rate = "10/s"                    # segments; the most that your contract allows
concurrency = 10                 # the window: submits that await an answer
# tls = true                     # without it, the password and the texts travel in the clear
# sender = "Acme"
# bind = "separate"              # if the account has no transceiver; more in docs/smpp.md
`

// BindMode says which connections are made.
type BindMode string

// The bind modes.
const (
	Transceiver BindMode = "transceiver"
	Separate    BindMode = "separate"    // a transmitter and a receiver
	Transmitter BindMode = "transmitter" // no receipts or replies
)

// LongMessages says how a text of several segments travels.
type LongMessages string

// The ways to send a long text.
const (
	UDH     LongMessages = "udh"     // a submit for each part
	Payload LongMessages = "payload" // one submit, which the SMSC splits
)

// Settings are the keys of type = "smpp".
type Settings struct {
	Address     string        `toml:"address"`
	SystemID    string        `toml:"system_id"`
	Password    string        `toml:"password"`
	SystemType  string        `toml:"system_type"`
	Bind        BindMode      `toml:"bind"`
	TLS         bool          `toml:"tls"`
	TLSCA       string        `toml:"tls_ca"` // PEM, in place of the system's roots
	KeepAlive   time.Duration `toml:"keep_alive"`
	RebindDelay time.Duration `toml:"rebind_delay"`

	ServiceType    string       `toml:"service_type"`
	SourceTON      *byte        `toml:"source_ton"` // nil goes by the look of the sender
	SourceNPI      *byte        `toml:"source_npi"`
	DestinationTON byte         `toml:"destination_ton"`
	DestinationNPI byte         `toml:"destination_npi"`
	LongMessages   LongMessages `toml:"long_messages"`
	Packed         bool         `toml:"packed"`

	Receipts    bool                 `toml:"receipts"`
	IDBase      IDBase               `toml:"id_base"`
	CountryCode string               `toml:"country_code"` // for replies from national numbers
	Statuses    map[string]sms.Class `toml:"statuses"`     // by command_status, such as "0x401"
}

// NewSettings returns a *Settings that holds the defaults.
func NewSettings() provider.Settings {
	return &Settings{
		Bind:           Transceiver,
		KeepAlive:      30 * time.Second,
		RebindDelay:    time.Second,
		DestinationTON: pdu.TONInternational,
		DestinationNPI: 1,
		LongMessages:   UDH,
		Receipts:       true,
		IDBase:         SameBase,
	}
}

var countryCode = regexp.MustCompile(`^(\+?[1-9]\d{0,2})?$`)

// Validate reports the first missing or bad key.
func (s *Settings) Validate() error {
	_, tlsErr := s.tlsConfig()
	_, statusErr := s.statusClasses()
	for _, err := range []error{
		check("address", isHostPort(s.Address), `must be a host and a port, such as "smpp.example.com:2775"`),
		check("system_id", s.SystemID != "", "is required"),
		check("password", s.Password != "", "is required"),
		checkText("system_id", s.SystemID),
		checkText("password", s.Password),
		checkText("system_type", s.SystemType),
		checkText("service_type", s.ServiceType),
		checkChoice("bind", s.Bind, Transceiver, Separate, Transmitter),
		checkChoice("long_messages", s.LongMessages, UDH, Payload),
		checkChoice("id_base", s.IDBase, SameBase, HexThenDecimal, DecimalThenHex),
		check("keep_alive", s.KeepAlive > 0, "must be more than zero"),
		check("rebind_delay", s.RebindDelay > 0, "must be more than zero"),
		check("country_code", countryCode.MatchString(s.CountryCode), `must be a calling code, such as "44"`),
		tlsErr,
		statusErr,
	} {
		if err != nil {
			return err
		}
	}
	return nil
}

// tlsConfig is nil for a connection in the clear.
func (s *Settings) tlsConfig() (*tls.Config, error) {
	if !s.TLS {
		return nil, check("tls_ca", s.TLSCA == "", "needs tls = true")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.TLSCA == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	return config, check("tls_ca", config.RootCAs.AppendCertsFromPEM([]byte(s.TLSCA)),
		"must hold the certificate itself, from -----BEGIN CERTIFICATE----- on")
}

func (s *Settings) statusClasses() (map[pdu.Status]sms.Class, error) {
	classes := map[pdu.Status]sms.Class{}
	for _, code := range slices.Sorted(maps.Keys(s.Statuses)) {
		digits, isHex := strings.CutPrefix(strings.ToLower(code), "0x")
		status, err := strconv.ParseUint(digits, 16, 32)
		if !isHex || err != nil || status == 0 {
			return nil, check("statuses", false, fmt.Sprintf(`has %q; write an error's code in hex, such as "0x401"`, code))
		}
		if err := checkChoice("statuses."+code, s.Statuses[code],
			sms.Permanent, sms.OptedOut, sms.Transient, sms.Throttled, sms.Account, sms.InDoubt); err != nil {
			return nil, err
		}
		classes[pdu.Status(status)] = s.Statuses[code]
	}
	return classes, nil
}

func isHostPort(address string) bool {
	host, port, splitErr := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return errors.Join(splitErr, portErr) == nil && number > 0 && host != "" && !strings.ContainsAny(host, "/@ ")
}

// isPrintableASCII reports whether text is fit for a field that ends in NUL.
func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

func check(key string, ok bool, problem string) error {
	if ok {
		return nil
	}
	return &provider.SettingError{Key: key, Problem: problem}
}

// checkText allows more than the specification's lengths, as many SMSCs do.
func checkText(key, text string) error {
	return check(key, len(text) <= 255 && isPrintableASCII(text), "must be one line of ASCII, of up to 255 characters")
}

func checkChoice[T ~string](key string, value T, choices ...T) error {
	return check(key, slices.Contains(choices, value), fmt.Sprintf("must be one of %q", choices))
}
