package redislist

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"smsd/internal/config"
)

const (
	batchItems = 1000
	batchBytes = 256 << 10
	blockFor   = time.Second // between looks for a dead daemon's batch
)

var (
	//go:embed take.lua
	takeSource string
	//go:embed close.lua
	closeSource string

	takeScript, closeScript = redis.NewScript(takeSource), redis.NewScript(closeSource)

	// The client would write plain text to stderr, of errors that it also returns.
	silenceClient = sync.OnceFunc(logging.Disable)
)

// errWait means that nothing is wrong, but nothing can be moved just now.
var errWait = errors.New("the queue is full, or another daemon has the batch")

// list is the Redis side: the application's list, its one open batch and its dead letters.
type list struct {
	client            *redis.Client
	name, batch, dead string
	patience          time.Duration // with another daemon's batch

	// A token holds both of these, so no two batches share one.
	daemon string
	serial int
}

// batch is items on their way to the outbox, oldest first. They never change under one token.
type batch struct {
	token string
	age   time.Duration
	items []string
}

// remainder is where the items of a batch go when it was not queued.
type remainder struct {
	kept []string // as a new batch
	back []string // to the list, ahead of the rest
	dead []string // dead letters
}

func openList(source config.Redis, patience time.Duration) (*list, error) {
	silenceClient()
	options, err := redis.ParseURL(source.URL)
	if err != nil {
		return nil, err
	}
	// A script sent again after a lost reply could open a second batch under the first one's token.
	options.MaxRetries = -1
	options.DialerRetries = 1
	options.Protocol = 2
	options.DisableIdentity = true
	return &list{
		client: redis.NewClient(options), patience: patience, daemon: rand.Text(),
		name: source.List, batch: source.List + ":smsd-batch", dead: source.DeadList,
	}, nil
}

// take returns the open batch, or a new one of up to limit items. It is nil if there is neither.
func (l *list) take(ctx context.Context, limit int) (*batch, error) {
	l.serial++
	reply, err := takeScript.Run(ctx, l.client, []string{l.name, l.batch},
		l.daemon, l.serial, limit, batchBytes, l.patience.Milliseconds()).StringSlice()
	switch {
	case err != nil || len(reply) == 0:
		return nil, err
	case len(reply) == 1:
		return nil, errWait
	}
	age, err := strconv.ParseInt(reply[0], 10, 64)
	return &batch{age: time.Duration(age) * time.Millisecond, token: reply[1], items: reply[2:]}, err
}

// close ends a batch, and reports whether this call was the one to do so.
func (l *list) close(ctx context.Context, b *batch, rest remainder) (bool, error) {
	l.serial++
	header := []string{b.token, l.daemon, strconv.Itoa(l.serial), strconv.Itoa(len(rest.dead)), strconv.Itoa(len(rest.back))}
	return closeScript.Run(ctx, l.client, []string{l.name, l.batch, l.dead},
		slices.Concat(header, rest.dead, rest.back, rest.kept)).Bool()
}

// await blocks until there may be something to take. If ctx ends meanwhile, the list is of no more use.
func (l *list) await(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { l.client.Close() })() // nothing else interrupts a blocked read
	for {
		// Moving an item to where it already is waits for one without taking it.
		if err := l.client.BLMove(ctx, l.name, l.name, "RIGHT", "RIGHT", blockFor).Err(); !errors.Is(err, redis.Nil) {
			return err
		}
		if open, err := l.client.LLen(ctx, l.batch).Result(); open > 0 || err != nil {
			return err
		}
	}
}

// forgetful reports whether the server says that it keeps no append-only file.
func (l *list) forgetful(ctx context.Context) bool {
	return strings.Contains(l.client.Info(ctx, "persistence").Val(), "aof_enabled:0")
}
