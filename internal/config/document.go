package config

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"smsd/internal/sms"
)

// node is a TOML value that remembers its place and its spelling, both of which
// decoding forgets: errors need the one and exact prices the other.
type node struct {
	kind   unstable.Kind // Table, Array or a kind of scalar
	offset int
	text   string           // of a scalar
	items  []*node          // of an array
	fields map[string]*node // of a table
}

func newTable(offset int) *node {
	return &node{kind: unstable.Table, offset: offset, fields: map[string]*node{}}
}

// keys lists a table's keys in the order of the file.
func (n *node) keys() []string {
	return slices.SortedFunc(maps.Keys(n.fields), func(a, b string) int {
		return cmp.Compare(n.fields[a].offset, n.fields[b].offset)
	})
}

// parseDocument returns the root table of a TOML text.
func parseDocument(text []byte, path string) (*node, error) {
	// Only the decoder knows the rules on defining a key twice.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, syntaxError(err, text, path)
	}
	root := newTable(0)
	current := root
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			current.assign(expression)
			continue
		}
		slot, offset := root.descend(expression.Key())
		current = slot
		if expression.Kind == unstable.ArrayTable {
			current = newTable(offset)
			slot.kind, slot.items = unstable.Array, append(slot.items, current)
		}
	}
	return root, parser.Error()
}

// descend follows a dotted key, making tables as it goes.
func (n *node) descend(key unstable.Iterator) (found *node, offset int) {
	for key.Next() {
		if n.kind == unstable.Array {
			n = n.items[len(n.items)-1]
		}
		name := string(key.Node().Data)
		offset = int(key.Node().Raw.Offset)
		if n.fields[name] == nil {
			n.fields[name] = newTable(offset)
		}
		n = n.fields[name]
	}
	return n, offset
}

func (n *node) assign(keyValue *unstable.Node) {
	slot, offset := n.descend(keyValue.Key())
	*slot = *valueNode(keyValue.Value(), offset)
}

func valueNode(value *unstable.Node, offset int) *node {
	offset = max(offset, int(value.Raw.Offset))
	children := value.Children()
	switch value.Kind {
	case unstable.InlineTable:
		table := newTable(offset)
		for children.Next() {
			table.assign(children.Node())
		}
		return table
	case unstable.Array:
		array := &node{kind: unstable.Array, offset: offset}
		for children.Next() {
			array.items = append(array.items, valueNode(children.Node(), offset))
		}
		return array
	default:
		return &node{kind: value.Kind, offset: offset, text: string(value.Data)}
	}
}

// excerpt matches where the parser quotes the file, which may be a secret.
var excerpt = regexp.MustCompile(`:? (U\+[0-9A-F]+|["']|strconv\.).*`)

func syntaxError(err error, text []byte, path string) error {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return &Error{Path: path, Problem: err.Error()}
	}
	line, _ := decodeErr.Position()
	source := strings.Split(string(text), "\n")[line-1]
	cause := excerpt.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	fix := `write key = value, with text in "double quotes" and comments after #`
	switch {
	case strings.Contains(cause, "already"):
		fix = "keep one of the two"
	case strings.Contains(cause, "UTF-8"):
		fix = "save the file as UTF-8"
	case strings.Contains(strings.TrimSuffix(source, "\r"), "\r"):
		fix = "save the file with LF or CRLF line ends"
	case strings.HasPrefix(source, "```"):
		fix = "remove the Markdown fence"
	case strings.Contains(cause, "escape"):
		fix = "put text that has a backslash in 'single quotes'"
	case strings.ContainsAny(source, "“”‘’„"):
		fix = `replace the curly quotes with straight ones (")`
	case strings.ContainsAny(source, "\u00a0\u200b\u3000"):
		fix = "retype the line, which has a special space in it"
	}
	return &Error{Path: path, Line: line, Problem: "not valid TOML (" + sms.Printable(cause) + "); " + fix}
}
