package delimited

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const headBytes = 64 << 10

// sepLine is the first line by which a file tells Excel its delimiter.
var sepLine = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?[,;\t ]*(?:[\r\n]|$)`)

// Text is a decoded file whose delimiter is still to be chosen.
type Text struct {
	Head     []byte // how it starts; valid until Reader is called
	Declared string // the delimiter on its sep= line, if it has one

	rest     io.Reader
	encoding string
}

// Decode reads r in the named encoding, or as UTF-8. A byte order mark overrides both.
func Decode(r io.Reader, encoding string) (*Text, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		charset, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is not known: use a name such as utf-8, windows-1252, gb18030, shift_jis or utf-16le", encoding)
		}
		decoder = charset.NewDecoder()
	}
	rest := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(decoder)), headBytes)
	head, err := rest.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	text := &Text{Head: head, rest: rest, encoding: encoding}
	if match := sepLine.FindSubmatch(head); match != nil {
		text.Declared = string(match[1])
	}
	return text, nil
}

// Trial reads the head alone, to see what a delimiter makes of it.
func (t *Text) Trial(delimiter string) *Reader {
	return t.newReader(bytes.NewReader(t.Head), delimiter)
}

// Reader reads the whole text. It may be called once.
func (t *Text) Reader(delimiter string) *Reader { return t.newReader(t.rest, delimiter) }
