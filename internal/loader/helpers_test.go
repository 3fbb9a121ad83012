package loader_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"smsd/internal/loader"
	"smsd/internal/sms"
)

var now = time.Date(2027, 1, 4, 12, 0, 0, 0, time.FixedZone("", -5*3600))

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func load(content string, o loader.Options) (*loader.File, []loader.Row, error) {
	o.Now = now
	file, err := loader.Open(strings.NewReader(content), o)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var rows []loader.Row
	for {
		row, err := file.Next()
		if errors.Is(err, io.EOF) {
			return file, rows, nil
		} else if err != nil {
			return file, rows, err
		}
		rows = append(rows, row)
	}
}

func mustLoad(t fataler, content string, o loader.Options) (*loader.File, []loader.Row) {
	t.Helper()
	file, rows, err := load(content, o)
	if err != nil {
		t.Fatalf("%v\nin %.300q", err, content)
	}
	return file, rows
}

// expectRows compares rows spelled as "phone text", or as "line N: reason" if rejected.
func expectRows(t fataler, rows []loader.Row, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		if rejection, ok := errors.AsType[*sms.Rejection](row.Err); ok {
			got = append(got, fmt.Sprintf("line %d: %s", row.Line, rejection.Reason))
		} else {
			got = append(got, row.Draft.Phone+" "+row.Draft.Content)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("rows\n got %q\nwant %q", got, want)
	}
}

func expectError(t fataler, content string, o loader.Options, words ...string) {
	t.Helper()
	_, _, err := load(content, o)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("error %v, want one with %q", err, word)
		}
	}
}

func withText(text string) loader.Options {
	template, err := sms.ParseTemplate(text)
	if err != nil {
		panic(err)
	}
	return loader.Options{Text: template}
}
