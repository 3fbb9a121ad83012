package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Need says which parts of the settings a command uses. A ${NAME} that is not
// set is an error in those parts, and leaves an empty value in the others.
type Need uint8

// The parts, to be combined with |.
const (
	NeedDatabase  Need = 1 << iota
	NeedProviders      // with the codes of templates
	NeedServer         // with [[redis]] and [[hook]]
	NeedAll       = NeedDatabase | NeedProviders | NeedServer
)

const maxFileSize = 1 << 20

// Error is a fault in a settings file. It is one line, and shows no secret.
type Error struct {
	Path    string
	Line    int // zero when the file as a whole is at fault
	Problem string
	cause   error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Problem
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Problem)
}

func (e *Error) Unwrap() error { return e.cause }

// Load reads a settings file. The error for a missing one wraps fs.ErrNotExist.
func Load(path string, needs Need) (*Config, error) {
	text, err := readFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &Error{Path: path, Problem: "no such settings file; write one with `smsd init`, or name yours with --config", cause: err}
	case err != nil:
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	case len(text) > maxFileSize:
		return nil, &Error{Path: path, Problem: "is over 1 MiB, the limit for a settings file; check what --config names"}
	case len(bytes.TrimSpace(text)) == 0:
		// Taking the defaults would put messages in a database that no daemon reads.
		return nil, &Error{Path: path, Problem: "is empty; restore it, or remove it and run `smsd init`"}
	}
	return Parse(string(text), path, needs)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
}

// Parse reads text as if it were the file at path.
func Parse(text, path string, needs Need) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	r := &reader{text: []byte(text), path: path, dir: dir, needs: needs}
	document, err := parseDocument(r.text, path)
	if err != nil {
		return nil, err
	}
	root := r.open(document, "the file's top level", always)

	c := Default()
	c.Path = path
	c.Database.read(root.section("database", NeedDatabase))
	c.Messages.read(root.section("messages", always))
	c.Dispatch.read(root.section("dispatch", always))
	c.Server.read(root.section("server", NeedServer), root.has("server"))
	c.Log.read(root.section("log", always))
	c.Providers = readEach(root.blocks("provider", NeedProviders), readProvider, "name", func(p Provider) string { return p.Name })
	c.Templates = readEach(root.blocks("template", always), c.readTemplate, "name", func(t Template) string { return t.Name })
	c.Redis = readEach(root.blocks("redis", NeedServer), readRedis, "list", Redis.identity)
	c.Hooks = readEach(root.blocks("hook", NeedServer), readHook, "name", func(h Hook) string { return h.Name })
	if err := r.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// readEach reads blocks that must differ in their identity, which key sets.
func readEach[T any](blocks []*table, read func(*table) T, key string, identity func(T) string) []T {
	var all []T
	seen := map[string]bool{}
	for _, block := range blocks {
		item := read(block)
		id := identity(item)
		if id != "" && seen[id] {
			block.fail(key, "is the same as in an earlier %s; give each its own %s", block.title, key)
		}
		seen[id] = true
		all = append(all, item)
	}
	return all
}
