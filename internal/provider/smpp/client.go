package smpp

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"smsd/internal/provider"
	"smsd/internal/provider/smpp/pdu"
	"smsd/internal/sms"
)

var (
	_ provider.Provider = (*client)(nil)
	_ provider.Checker  = (*client)(nil)
)

var roleNames = map[pdu.Command]string{
	pdu.BindTransceiver: "transceiver",
	pdu.BindTransmitter: "transmitter",
	pdu.BindReceiver:    "receiver",
}

type client struct {
	settings Settings
	statuses map[pdu.Status]sms.Class
	timeout  time.Duration
	window   chan struct{}
	bindings []*binding // the first one sends
	inbox    *inbox

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open starts binding in the background, so that receipts arrive while nothing is being sent.
func (s *Settings) Open(env provider.Env) (provider.Provider, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	tlsConfig, _ := s.tlsConfig() // Validate has seen both errors
	statuses, _ := s.statusClasses()
	c := &client{
		settings: *s,
		statuses: statuses,
		timeout:  env.Timeout,
		window:   make(chan struct{}, max(env.Concurrency, 1)),
		inbox:    newInbox(*s, env),
	}
	smsc := &endpoint{
		address: s.Address,
		tls:     tlsConfig,
		login:   pdu.Bind{SystemID: s.SystemID, Password: s.Password, SystemType: s.SystemType},
		timeout: env.Timeout,
		inbox:   c.inbox,
	}
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	for _, command := range s.Bind.commands(env.Store != nil) {
		b := newBinding(smsc, command, s)
		c.bindings = append(c.bindings, b)
		c.running.Go(func() { b.run(ctx) })
	}
	return c, nil
}

// commands lists the binds to make. A process that cannot store receipts only
// transmits, so that the SMSC keeps them for one that can.
func (m BindMode) commands(canStore bool) []pdu.Command {
	switch {
	case m == Transmitter || !canStore:
		return []pdu.Command{pdu.BindTransmitter}
	case m == Separate:
		return []pdu.Command{pdu.BindTransmitter, pdu.BindReceiver}
	default:
		return []pdu.Command{pdu.BindTransceiver}
	}
}

// Check confirms that every bind is taken.
func (c *client) Check(ctx context.Context) (string, error) {
	deadline := time.Now().Add(c.timeout)
	var roles []string
	for _, b := range c.bindings {
		if _, failure := b.acquire(ctx, deadline); failure != nil {
			return "", fmt.Errorf("%s at %s: %w", roleNames[b.command], c.settings.Address, failure)
		}
		roles = append(roles, roleNames[b.command])
	}
	return "bound as " + strings.Join(roles, " and "), nil
}

// Close stores and acknowledges what has arrived, then unbinds.
func (c *client) Close() error {
	c.inbox.close()
	c.stop()
	c.running.Wait()
	return nil
}
