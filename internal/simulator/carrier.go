// Package simulator is a fake carrier that speaks HTTP and SMPP, misbehaves on
// demand, and keeps its own record of what reached people's phones.
package simulator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Options say where a carrier listens and how it starts out.
type Options struct {
	HTTP        string // address to listen on; empty is any free port on loopback
	SMPP        string // address to listen on; empty is no SMPP
	Behaviour   Behaviour
	CallbackURL string // where receipts and replies for HTTP messages go
	Seed        uint64 // the same seed gives the same run of faults
	CountOnly   bool   // keep Stats but no Arrivals, to save memory
}

// Carrier is a running fake carrier. Its methods are safe to call at any time.
type Carrier struct {
	*ledger
	httpAddress string
	smppAddress string

	mode      atomic.Pointer[mode]
	callbacks *callbacks
	byHTTP    *courier
	smsc      *smsc

	running     context.Context
	stop        context.CancelFunc
	goroutines  sync.WaitGroup
	connections sync.Map // of net.Conn
}

// mode is a Behaviour for as long as it is in force.
type mode struct {
	Behaviour
	replaced chan struct{}
}

// Start listens and serves until Close.
func Start(options Options) (*Carrier, error) {
	if err := options.Behaviour.Validate(); err != nil {
		return nil, err
	}
	if options.HTTP == "" {
		options.HTTP = "127.0.0.1:0"
	}
	c := &Carrier{ledger: newLedger(options.Seed, options.CountOnly), callbacks: newCallbacks()}
	c.running, c.stop = context.WithCancel(context.Background())
	c.byHTTP = newCourier(c, c.callbacks.post)
	c.smsc = newSMSC(c)
	c.Set(options.Behaviour)
	c.SetCallbackURL(options.CallbackURL)

	var err error
	if options.SMPP != "" {
		c.smppAddress, err = c.listen(options.SMPP, c.smsc.serve)
	}
	if err == nil {
		c.httpAddress, err = c.listen(options.HTTP, c.httpServer())
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// URL is the address to send messages to.
func (c *Carrier) URL() string { return "http://" + c.httpAddress + sendPath }

// SMPPAddress is the host and port to bind to, or empty if SMPP is off.
func (c *Carrier) SMPPAddress() string { return c.smppAddress }

// Behaviour returns the Behaviour in force.
func (c *Carrier) Behaviour() Behaviour { return c.mode.Load().Behaviour }

// Set replaces the Behaviour, for the messages that arrive from now on.
func (c *Carrier) Set(b Behaviour) {
	if old := c.mode.Swap(&mode{Behaviour: b, replaced: make(chan struct{})}); old != nil {
		close(old.replaced)
	}
}

// SetCallbackURL redirects receipts and replies, those still waiting included.
func (c *Carrier) SetCallbackURL(url string) { c.callbacks.url.Store(&url) }

// Reply queues a text from a person to the sender: by callback if there is a
// URL for that, and otherwise over SMPP.
func (c *Carrier) Reply(from, text string) error {
	reply := notice{kind: replyNotice, person: from, text: text}
	switch {
	case c.callbacks.wanted():
		c.byHTTP.queue(reply)
	case c.smppAddress != "":
		c.smsc.courier.queue(reply)
	default:
		return errors.New("a reply needs a callback URL or SMPP to travel by")
	}
	return nil
}

// Disconnect cuts every open connection. New ones are taken as before.
func (c *Carrier) Disconnect() {
	for conn := range c.connections.Range {
		_ = conn.(net.Conn).Close()
	}
}

// Close stops the carrier. Its Stats and Arrivals can still be read.
func (c *Carrier) Close() {
	c.stop()
	c.goroutines.Wait()
	c.callbacks.client.CloseIdleConnections()
}

// listen serves each connection on a goroutine, and returns the address that it got.
func (c *Carrier) listen(address string, serve func(net.Conn)) (string, error) {
	listener, err := new(net.ListenConfig).Listen(c.running, "tcp", address)
	if err != nil {
		return "", fmt.Errorf("the fake carrier cannot listen: %w", err)
	}
	c.goroutines.Go(func() {
		<-c.running.Done()
		_ = listener.Close()
	})
	c.goroutines.Go(func() {
		for c.running.Err() == nil {
			conn, err := listener.Accept()
			if err != nil {
				c.sleep(retryPause) // out of file descriptors, or closing
				continue
			}
			c.goroutines.Go(func() { c.attend(conn, serve) })
		}
	})
	return listener.Addr().String(), nil
}

func (c *Carrier) attend(conn net.Conn, serve func(net.Conn)) {
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(c.running, hangUp)()
	c.connections.Store(conn, nil)
	defer c.connections.Delete(conn)
	serve(conn)
}

// delay holds an answer back for as long as its mode asks.
func (c *Carrier) delay(m *mode) {
	c.sleep(m.Latency)
	for ; m.Withhold; m = c.mode.Load() {
		select {
		case <-m.replaced:
		case <-c.running.Done():
			return
		}
	}
}

func (c *Carrier) sleep(d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-c.running.Done():
	}
}
