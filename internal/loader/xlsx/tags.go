package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"smsd/internal/loader/table"
)

// tags walks through an XML part without allocating. Sheets and their strings
// are nearly all of a workbook, and encoding/xml would be most of an import's time.
type tags struct {
	scanner *bufio.Scanner
	depth   int
	err     error

	// The current tag, valid until the next.
	name    []byte // without its namespace prefix
	attrs   []byte
	before  []byte // the text between the previous tag and this one
	opens   bool
	closes  bool // both are set for <a/>
	tagFrom int  // where the tag starts in the scanner's token
}

var errCutShort = errors.New("it is cut short")

func newTags(r io.Reader) *tags {
	t := &tags{scanner: bufio.NewScanner(r)}
	t.scanner.Buffer(make([]byte, 64<<10), table.MaxRowBytes)
	t.scanner.Split(t.split)
	return t
}

// next moves to the next tag. After the last it sets err, unless the part is whole.
func (t *tags) next() bool {
	if t.err != nil {
		return false
	}
	if !t.scanner.Scan() {
		switch t.err = t.scanner.Err(); {
		case errors.Is(t.err, bufio.ErrTooLong):
			t.err = fmt.Errorf("a cell is longer than the limit of %d MiB", table.MaxRowBytes>>20)
		case t.err == nil && t.depth != 0:
			t.err = errCutShort
		}
		return false
	}
	token := t.scanner.Bytes()
	t.before = token[:t.tagFrom]
	tag := token[t.tagFrom+1 : len(token)-1]
	t.opens, t.closes = true, false
	switch {
	case len(tag) > 0 && tag[0] == '/':
		tag, t.opens, t.closes = tag[1:], false, true
		t.depth--
	case len(tag) > 0 && tag[len(tag)-1] == '/':
		tag, t.closes = tag[:len(tag)-1], true
	default:
		t.depth++
	}
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' '; to++ {
		if tag[to] == ':' {
			from = to + 1
		}
	}
	t.name, t.attrs = tag[from:to], tag[to:]
	return true
}

// inside moves to the next tag within the element that was opened at a depth.
func (t *tags) inside(depth int) bool {
	return t.depth >= depth && t.next() && t.depth >= depth
}

// children returns the depth to give inside, for the element just opened.
func (t *tags) children() int {
	if t.closes {
		return t.depth + 1
	}
	return t.depth
}

func (t *tags) starts(name string) bool { return t.opens && string(t.name) == name }
func (t *tags) ends(name string) bool   { return !t.opens && string(t.name) == name }

// nextAttr takes the next attribute from the current tag. The name is nil after the last.
func (t *tags) nextAttr() (name, value []byte) {
	s := t.attrs
	from := 0
	for from < len(s) && s[from] <= ' ' {
		from++
	}
	to := from
	for to < len(s) && s[to] != '=' && s[to] > ' ' {
		to++
	}
	open := to
	for open < len(s) && s[open] != '"' && s[open] != '\'' {
		open++
	}
	for end := open + 1; end < len(s); end++ {
		if s[end] == s[open] {
			t.attrs = s[end+1:]
			return s[from:to], s[open+1 : end]
		}
	}
	return nil, nil
}

const cdataOpen, cdataClose = "<![CDATA[", "]]>"

// split is a bufio.SplitFunc whose tokens are some text and the tag after it.
// Comments, declarations and CDATA sections count as text.
func (t *tags) split(data []byte, _ bool) (advance int, token []byte, err error) {
	for at := 0; ; {
		if at < len(data) && data[at] != '<' {
			i := bytes.IndexByte(data[at:], '<')
			if i < 0 {
				return 0, nil, nil
			}
			at += i
		}
		if at+1 >= len(data) {
			return 0, nil, nil
		}
		if c := data[at+1]; c == '!' || c == '?' {
			n := asideLength(data[at:])
			if n < 0 {
				return 0, nil, nil
			}
			at += n
			continue
		}
		n := tagLength(data[at:])
		if n < 0 {
			return 0, nil, nil
		}
		t.tagFrom = at
		return at + n, data[:at+n], nil
	}
}

// tagLength measures the tag that data starts with, or returns -1 if it is incomplete.
func tagLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		switch c := data[i]; c {
		case '>':
			return i + 1
		case '"', '\'':
			for i++; i < len(data) && data[i] != c; {
				i++
			}
		}
	}
	return -1
}

// asideLength is tagLength for a comment, declaration or CDATA section.
func asideLength(data []byte) int {
	opening, closing := "<", ">"
	if bytes.HasPrefix(data, []byte(cdataOpen)) {
		opening, closing = cdataOpen, cdataClose
	} else if bytes.HasPrefix(data, []byte("<!--")) {
		opening, closing = "<!--", "-->"
	}
	i := bytes.Index(data[len(opening):], []byte(closing))
	if i < 0 {
		return -1
	}
	return len(opening) + i + len(closing)
}

// appendText adds the decoded text that stands before the current tag.
func (t *tags) appendText(dst []byte) []byte {
	for raw := t.before; ; {
		plain, _, hasAside := bytes.Cut(raw, []byte("<"))
		if bytes.IndexByte(plain, '&') >= 0 {
			dst = append(dst, html.UnescapeString(string(plain))...)
		} else {
			dst = append(dst, plain...)
		}
		if !hasAside {
			return dst
		}
		raw = raw[len(plain):]
		n := asideLength(raw)
		if cdata, ok := bytes.CutPrefix(raw[:n], []byte(cdataOpen)); ok {
			dst = append(dst, cdata[:len(cdata)-len(cdataClose)]...)
		}
		raw = raw[n:]
	}
}

// appendRichText adds the runs of the string element just opened, without its phonetic guides.
func (t *tags) appendRichText(dst []byte) []byte {
	phonetic := false
	for depth := t.children(); t.inside(depth); {
		switch {
		case string(t.name) == "rPh":
			phonetic = !t.closes
		case t.ends("t") && !phonetic && len(dst) <= table.MaxRowBytes:
			dst = t.appendText(dst)
		}
	}
	return dst
}

// escapedUnits is how a workbook spells characters that XML cannot hold.
var escapedUnits = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// cellText turns a stored string into the text of a cell.
func cellText(s string) string {
	if strings.Contains(s, "_x") {
		s = escapedUnits.ReplaceAllStringFunc(s, func(run string) string {
			var units []uint16
			for ; run != ""; run = run[len("_x0000_"):] {
				unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern admits only hex
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		})
	}
	if strings.Contains(s, "\r") {
		s = lineEnds.Replace(s)
	}
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, string(utf8.RuneError))
	}
	return table.Trim(s)
}
