package rig

import (
	"os"

	"github.com/pelletier/go-toml/v2"
)

// Config is a settings file. What is left zero keeps smsd's default.
type Config struct {
	Database  Database   `toml:"database"`
	Messages  Messages   `toml:"messages,omitempty"`
	Dispatch  Dispatch   `toml:"dispatch,omitempty"`
	Server    Server     `toml:"server,omitempty"`
	Log       Log        `toml:"log,omitempty"`
	Providers []Provider `toml:"provider,omitempty"`
	Templates []Template `toml:"template,omitempty"`
	Redis     []Redis    `toml:"redis,omitempty"`
}

// Database is the [database] table.
type Database struct {
	URL string `toml:"url"`
}

// Messages is the [messages] table.
type Messages struct {
	Region string `toml:"region,omitempty"`
	Sender string `toml:"sender,omitempty"`
	Cap    string `toml:"cap,omitempty"`
}

// Dispatch is the [dispatch] table.
type Dispatch struct {
	MaxAttempts int    `toml:"max_attempts,omitempty"`
	Backoff     string `toml:"backoff,omitempty"`
	MaxBackoff  string `toml:"max_backoff,omitempty"`
	Lease       string `toml:"lease,omitempty"`
	OnUnknown   string `toml:"on_unknown,omitempty"`
}

// Server is the [server] table.
type Server struct {
	Listen string `toml:"listen,omitempty"`
	Token  string `toml:"token,omitempty"`
}

// Log is the [log] table.
type Log struct {
	Level string `toml:"level,omitempty"`
}

// Provider is one [[provider]] block.
type Provider struct {
	Name          string  `toml:"name,omitempty"`
	Type          string  `toml:"type"`
	Rate          string  `toml:"rate"`
	Concurrency   int     `toml:"concurrency,omitempty"`
	Timeout       string  `toml:"timeout,omitempty"`
	Cooldown      string  `toml:"cooldown,omitempty"`
	Price         float64 `toml:"price,omitempty"`
	CallbackToken string  `toml:"callback_token,omitempty"`

	URL    string `toml:"url,omitempty"`
	Method string `toml:"method,omitempty"`

	Address  string `toml:"address,omitempty"`
	SystemID string `toml:"system_id,omitempty"`
	Password string `toml:"password,omitempty"`

	AccountSID      string `toml:"account_sid,omitempty"`
	AuthToken       string `toml:"auth_token,omitempty"`
	APIKey          string `toml:"api_key,omitempty"`
	APISecret       string `toml:"api_secret,omitempty"`
	Region          string `toml:"region,omitempty"`
	AccessKeyID     string `toml:"access_key_id,omitempty"`
	AccessKeySecret string `toml:"access_key_secret,omitempty"`
	SecretAccessKey string `toml:"secret_access_key,omitempty"`
	SecretID        string `toml:"secret_id,omitempty"`
	SecretKey       string `toml:"secret_key,omitempty"`
	SDKAppID        string `toml:"sdk_app_id,omitempty"`
}

// Template is one [[template]] block.
type Template struct {
	Name  string            `toml:"name"`
	Text  string            `toml:"text"`
	Codes map[string]string `toml:"codes,omitempty"`
}

// Redis is one [[redis]] block.
type Redis struct {
	URL  string `toml:"url"`
	List string `toml:"list"`
}

// Write saves the settings to path.
func (c *Config) Write(path string) error {
	text, err := toml.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
