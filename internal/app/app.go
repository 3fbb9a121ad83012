// Package app holds the actions and reports that the command line, the API and the dashboard share.
package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"smsd/internal/config"
	"smsd/internal/outbox"
	"smsd/internal/sms"
)

// App is an outbox under one set of settings. It is safe for concurrent use.
type App struct {
	Store  *outbox.Store // nil only for a dry run with no database
	Config *config.Config

	checker sms.Checker
	room    room
}

// New applies settings to an open outbox.
func New(store *outbox.Store, cfg *config.Config) *App {
	if store != nil {
		hooks := map[sms.EventType][]string{}
		for _, hook := range cfg.Hooks {
			for _, event := range hook.Events {
				hooks[event] = append(hooks[event], hook.Name)
			}
		}
		store.Subscribe(hooks)
	}
	return &App{Store: store, Config: cfg, checker: cfg.Checker()}
}

// Kinds of error that a caller can act on. Any other is the database's or the system's.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid request")
)

type kindError struct {
	kind error
	text string
}

func (e kindError) Error() string { return e.text }
func (e kindError) Unwrap() error { return e.kind }

func notFound(format string, args ...any) error {
	return kindError{ErrNotFound, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return kindError{ErrInvalid, fmt.Sprintf(format, args...)}
}

// Phone reads a number that a person typed to look something up. Unlike one to
// send to, it need not be a mobile.
func (a *App) Phone(typed string) (sms.Phone, error) {
	phone, err := lookupPhone(typed, a.Config.Messages.Region)
	if err != nil {
		return "", invalid("%v", err)
	}
	return phone, nil
}

func lookupPhone(typed string, region sms.Region) (sms.Phone, error) {
	phone, err := sms.ParsePhone(typed, region)
	if err == nil {
		return phone, nil
	}
	if strings.HasPrefix(strings.TrimSpace(typed), "+") {
		if phone, err := sms.InternationalPhone(typed); err == nil {
			return phone, nil
		}
	}
	return "", err
}

// settle checks rows from plain INSERTs, so that an action on messages reaches them too.
func (a *App) settle(ctx context.Context) error { return a.Store.Intake(ctx, a.checker) }
