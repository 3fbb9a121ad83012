// Package logs sets up smsd's log: readable on a terminal, and otherwise JSON
// with the field names of the Elastic Common Schema.
package logs

import (
	"bufio"
	"encoding/json"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const flushAfter = 50 * time.Millisecond

var useCommonSchema = sync.OnceFunc(func() {
	zerolog.TimestampFieldName = "@timestamp"
	zerolog.LevelFieldName = "log.level"
	zerolog.ErrorFieldName = "error.message" //nolint:reassign // zerolog has no other way to set it
	zerolog.TimeFieldFormat = time.RFC3339Nano
	zerolog.TimestampFunc = func() time.Time { return time.Now().UTC() }
})

// New returns a logger, and a function to call before the program exits.
func New(w io.Writer, level zerolog.Level, terminal bool) (log zerolog.Logger, flush func()) {
	useCommonSchema()
	if terminal {
		return zerolog.New(zerolog.ConsoleWriter{Out: w, TimeFormat: time.TimeOnly, FormatPrepare: forPeople}).Level(level).With().Timestamp().Logger(), func() {}
	}
	buffer := &buffer{w: bufio.NewWriterSize(w, 64<<10)}
	return zerolog.New(buffer).Level(level).With().Timestamp().Str("ecs.version", "8.11.0").Logger(), buffer.flush
}

// forPeople shortens the schema's names, and shows nanoseconds as a span.
func forPeople(line map[string]any) error {
	if nanoseconds, ok := line["event.duration"].(json.Number); ok {
		n, _ := nanoseconds.Int64() // we wrote it
		line["event.duration"] = time.Duration(n).Round(time.Millisecond).String()
	}
	for name, value := range maps.Clone(line) {
		if group, short, _ := strings.Cut(name, "."); group == "sms" || group == "event" {
			delete(line, name)
			line[short] = value
		}
	}
	return nil
}

// buffer saves a system call for each message sent. It writes only whole lines.
type buffer struct {
	mu    sync.Mutex
	w     *bufio.Writer
	armed bool
}

func (b *buffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(line) > b.w.Available() {
		_ = b.w.Flush() // the Write below returns the same error
	}
	if !b.armed {
		b.armed = true
		time.AfterFunc(flushAfter, b.flush)
	}
	return b.w.Write(line)
}

func (b *buffer) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.armed = false
	_ = b.w.Flush() // there is nowhere left to report it
}
