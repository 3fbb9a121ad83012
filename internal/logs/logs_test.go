package logs_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/tidwall/gjson"

	"smsd/internal/logs"
)

func TestLinesUseCommonSchemaNamesAndAppearUnasked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		written := make(lines, 1)
		log, _ := logs.New(written, zerolog.InfoLevel, false)
		log.Debug().Msg("hidden")
		log.Error().Err(errors.New("cause")).Msg("shown")
		line := gjson.Parse(<-written).Map()
		for field, want := range map[string]string{
			"@timestamp": "2000-01-01T00:00:00Z", "log.level": "error", "message": "shown", "error.message": "cause", "ecs.version": "8.11.0",
		} {
			if got := line[field].String(); got != want {
				t.Errorf("%s is %q, want %q", field, got, want)
			}
		}
	})
}

type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestARepeatingErrorIsSummarised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		trouble := logs.NewTrouble(zerolog.New(&out), "write")
		for range 450 {
			trouble.Report(errors.New("disk full"))
			time.Sleep(100 * time.Millisecond)
		}
		trouble.Report(nil)
		trouble.Report(nil)
		var got []string
		for line := range strings.Lines(out.String()) {
			got = append(got, gjson.Get(line, "message").String()+" "+gjson.Get(line, "failures").String())
		}
		if want := []string{"cannot write 1", "cannot write 301", "can write again 450"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
