package sms

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Template is a text with {{name}} and {{name|fallback}} placeholders.
type Template struct {
	source     string
	head       string // the fixed text before the first placeholder
	slots      []slot
	names      []string
	fixedBytes int
}

// slot is a placeholder and the fixed text after it.
type slot struct {
	name        int // an index into names
	repeat      bool
	fallback    string
	hasFallback bool
	tail        string
}

// ParseTemplate reads a template. Spaces around a name or a fallback are dropped.
func ParseTemplate(text string) (*Template, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the template is empty")
	}
	pieces := strings.Split(text, "{{")
	t := &Template{source: text, head: pieces[0], fixedBytes: len(pieces[0])}
	indexes := map[string]int{}
	for _, piece := range pieces[1:] {
		inside, tail, closed := strings.Cut(piece, "}}")
		name, fallback, hasFallback := strings.Cut(inside, "|")
		name = strings.TrimSpace(name)
		switch {
		case !closed:
			return nil, fmt.Errorf("the placeholder at %s is not closed; end it with }}", quote("{{"+piece))
		case name == "" || strings.ContainsAny(name, "{}"):
			return nil, fmt.Errorf("%s is not a placeholder; write {{name}} or {{name|fallback}}", quote("{{"+inside+"}}"))
		}
		index, repeat := indexes[name]
		if !repeat {
			index = len(t.names)
			indexes[name] = index
			t.names = append(t.names, name)
		}
		t.slots = append(t.slots, slot{index, repeat, strings.TrimSpace(fallback), hasFallback, tail})
		t.fixedBytes += len(tail)
	}
	return t, nil
}

// String is the template as it was written.
func (t *Template) String() string { return t.source }

// Names lists the distinct placeholders in the order of their first use.
func (t *Template) Names() []string { return slices.Clone(t.names) }

// Fill puts in values, which are in the order of Names and only ever text.
// A blank or missing value takes the fallback, or else is a *Rejection.
func (t *Template) Fill(values []string) (string, error) {
	size := t.fixedBytes
	for _, s := range t.slots {
		value, ok := s.pick(values)
		if !ok {
			name := Printable(t.names[s.name])
			return "", reject("content", "empty placeholder", "{{%s}} has no value; fill it in, or give a fallback as in {{%s|text}}", name, name)
		}
		size += len(value)
	}
	var text strings.Builder
	text.Grow(size)
	text.WriteString(t.head)
	for _, s := range t.slots {
		value, _ := s.pick(values)
		text.WriteString(value)
		text.WriteString(s.tail)
	}
	return text.String(), nil
}

func (s slot) pick(values []string) (string, bool) {
	if s.name < len(values) && strings.TrimSpace(values[s.name]) != "" {
		return values[s.name], true
	}
	return s.fallback, s.hasFallback
}

// Match recovers the values, in the order of Names, that fill the template to
// give text. It never backtracks: each value is the shortest that reaches the
// fixed text after it, and a repeated name must repeat that value.
func (t *Template) Match(text string) (values []string, ok bool) {
	rest, ok := strings.CutPrefix(text, t.head)
	if !ok {
		return nil, false
	}
	values = make([]string, len(t.names))
	for i, s := range t.slots {
		end := len(values[s.name])
		if !s.repeat {
			if end = s.valueEnd(rest, i == len(t.slots)-1); end < 0 {
				return nil, false
			}
			values[s.name] = rest[:end]
		}
		if !strings.HasPrefix(rest, values[s.name]) || !strings.HasPrefix(rest[end:], s.tail) {
			return nil, false
		}
		rest = rest[end+len(s.tail):]
	}
	if rest != "" {
		return nil, false
	}
	return values, true
}

// valueEnd finds where the value at the start of text ends, or gives -1.
func (s slot) valueEnd(text string, last bool) int {
	least := 0
	if !s.hasFallback || s.fallback != "" {
		_, least = utf8.DecodeRuneInString(text)
		if least == 0 {
			return -1
		}
	}
	at := len(text) - least - len(s.tail)
	if !last {
		at = strings.Index(text[least:], s.tail)
	}
	if at < 0 {
		return -1
	}
	return least + at
}
