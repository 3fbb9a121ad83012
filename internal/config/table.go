package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"

	"smsd/internal/sms"
)

// reader holds what all the tables of one file share. It keeps the first fault
// and reads on, so that the code for each table needs no error handling.
type reader struct {
	text   []byte
	path   string
	dir    string // absolute
	needs  Need
	tables []*table
	fault  *Error
}

func (r *reader) errorAt(n *node, problem string) *Error {
	return &Error{Path: r.path, Line: 1 + bytes.Count(r.text[:n.offset], []byte("\n")), Problem: sms.Printable(problem)}
}

func (r *reader) failAt(n *node, format string, args ...any) {
	if r.fault == nil {
		r.fault = r.errorAt(n, fmt.Sprintf(format, args...))
	}
}

// absolute resolves a path from the folder of the settings file.
func (r *reader) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.dir, path)
}

// err reports an unknown key before any other fault, since a misspelt key is
// often why a required one is missing.
func (r *reader) err() error {
	for _, t := range r.tables {
		for _, key := range t.node.keys() {
			if !t.known[key] {
				return r.errorAt(t.node.fields[key], t.unknown(key))
			}
		}
	}
	if r.fault != nil {
		return r.fault
	}
	return nil
}

// table reads the keys of one TOML table. A key that nothing asks for is unknown.
type table struct {
	*reader
	node     *node
	title    string // as in the file, such as [[provider]]
	neededBy Need   // whose commands cannot do without its ${NAME} values
	known    map[string]bool
}

// always marks the values that every command needs.
const always Need = 0

func (r *reader) open(n *node, title string, neededBy Need) *table {
	t := &table{reader: r, node: n, title: title, neededBy: neededBy, known: map[string]bool{}}
	r.tables = append(r.tables, t)
	return t
}

// as is the same table, for keys that other commands need.
func (t *table) as(neededBy Need) *table {
	view := *t
	view.neededBy = neededBy
	return &view
}

func (t *table) needed() bool { return t.neededBy == always || t.needs&t.neededBy != 0 }

// find returns the value of key, or nil, and makes the key known.
func (t *table) find(key string) *node {
	t.known[key] = true
	return t.node.fields[key]
}

func (t *table) has(key string) bool { return t.find(key) != nil }

// section opens [key], which is empty if the file has none.
func (t *table) section(key string, neededBy Need) *table {
	n := t.find(key)
	if n != nil && n.kind != unstable.Table {
		t.fail(key, "is a table; write [%s] on a line of its own, with its keys below", key)
		n = nil
	}
	return t.open(cmp.Or(n, newTable(0)), "["+key+"]", neededBy)
}

// blocks opens each [[key]].
func (t *table) blocks(key string, neededBy Need) []*table {
	n := t.find(key)
	if n == nil {
		return nil
	}
	if n.kind != unstable.Array || slices.ContainsFunc(n.items, func(item *node) bool { return item.kind != unstable.Table }) {
		t.fail(key, "is a list of blocks; start each with [[%s]], in double brackets", key)
		return nil
	}
	blocks := make([]*table, len(n.items))
	for i, item := range n.items {
		blocks[i] = t.open(item, "[["+key+"]]", neededBy)
	}
	return blocks
}

// fail reports a fault at the line of key, which may be dotted, or at the
// table's own line if the key is missing.
func (t *table) fail(key, format string, args ...any) {
	n := t.node
	for part := range strings.SplitSeq(key, ".") {
		n = cmp.Or(n.fields[part], n)
	}
	t.failAt(n, "%s %s", key, fmt.Sprintf(format, args...))
}

// require reports a missing key, with an example of its value.
func (t *table) require(key, example string) {
	if !t.has(key) {
		t.failAt(t.node, "%s has no %s; add %s = %s", t.title, key, key, example)
	}
}

// get decodes key into what target points at. It reports whether there was a
// value: without one, the target keeps its default.
func (t *table) get(key string, target any) bool {
	n := t.find(key)
	return n != nil && t.decode(n, key, reflect.ValueOf(target).Elem())
}

// parse reads key, a string, through a function that checks and converts it.
func parse[T any](t *table, key string, target *T, convert func(string) (T, error)) {
	if n := t.find(key); n != nil {
		if value, ok := parseNode(t, n, key, convert); ok {
			*target = value
		}
	}
}

// parseList is parse for a list of strings.
func parseList[T any](t *table, key string, target *[]T, convert func(string) (T, error)) {
	n := t.find(key)
	if n == nil || !t.expect(n, key, unstable.Array) {
		return
	}
	*target = nil
	for _, item := range n.items {
		if value, ok := parseNode(t, item, "each of "+key, convert); ok {
			*target = append(*target, value)
		}
	}
}

func parseNode[T any](t *table, n *node, key string, convert func(string) (T, error)) (value T, ok bool) {
	if n.kind != unstable.String {
		t.failAt(n, "%s must be %s", key, textForm(value))
		return value, false
	}
	text, err := expand(n.text)
	if _, unset := errors.AsType[unsetError](err); unset && !t.needed() {
		return value, false
	} else if err != nil {
		t.failAt(n, "%s %v", key, err)
		return value, false
	}
	if value, err = convert(text); err != nil {
		problem := err.Error()
		// A problem may open with the value, and the environment is where secrets are kept.
		if quoted, err := strconv.QuotedPrefix(problem); err == nil && text != n.text {
			problem = fmt.Sprintf("the value of %q%s", n.text, strings.TrimPrefix(problem[len(quoted):], "..."))
		}
		t.failAt(n, "%s: %s", strings.TrimPrefix(key, "each of "), problem)
	}
	return value, err == nil
}

// unknown words the fault of a key that the table does not have.
func (t *table) unknown(key string) string {
	known := slices.Sorted(maps.Keys(t.known))
	fix := suggest(key, known)
	sections := t.tables[1:]
	if i := slices.IndexFunc(sections, func(other *table) bool { return other.known[key] && other.title != t.title }); i >= 0 {
		fix = "move it to " + sections[i].title
		if near, ok := nearest(key, known); ok {
			fix += fmt.Sprintf(", or did you mean %q?", near)
		}
	}
	return fmt.Sprintf("unknown key %q in %s; %s", key, t.title, fix)
}

// suggest names the choice that a word was probably meant to be, or else all of them.
func suggest(word string, choices []string) string {
	if near, ok := nearest(word, choices); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of " + strings.Join(choices, ", ")
}

func nearest(word string, choices []string) (near string, ok bool) {
	best := max(2, len(word)/3) + 1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), choice); distance < best {
			near, best, ok = choice, distance, true
		}
	}
	return near, ok
}
