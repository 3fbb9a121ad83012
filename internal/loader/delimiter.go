package loader

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"smsd/internal/loader/delimited"
	"smsd/internal/loader/table"
)

var (
	usualDelimiters = []string{",", ";", "\t", "|"}
	delimiterNames  = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "pipe": "|", "bar": "|"}
)

func openText(r io.Reader, o Options) (*source, error) {
	text, err := delimited.Decode(r, o.Encoding)
	if err != nil {
		return nil, err
	}
	s := &source{}
	if s.delimiter, err = chooseDelimiter(text, o); err != nil {
		return nil, err
	}
	if o.Sheet != "" {
		s.notes = append(s.notes, "--sheet is ignored, as the file is not a workbook")
	}
	s.rest = text.Reader(s.delimiter)
	s.sample, err = readSample(s.rest)
	return s, err
}

func chooseDelimiter(text *delimited.Text, o Options) (string, error) {
	// A rejects file is imported with the flags of the file that it came from, whose delimiter may differ.
	if o.Delimiter != "" && !bytes.Contains(text.Head, []byte(reasonColumn)) {
		return parseDelimiter(o.Delimiter)
	}
	if text.Declared != "" {
		return text.Declared, nil
	}
	var best, rival string
	var bestFit fit
	for _, delimiter := range usualDelimiters {
		sample, _ := readSample(text.Trial(delimiter)) // a fault ends the trial; the real reading reports it
		switch f := fitOf(sample, o); {
		case best == "" || f.compare(bestFit) > 0:
			best, bestFit, rival = delimiter, f, ""
		case f == bestFit && f.numbers > 0 && f.steady > 0:
			rival = delimiter
		}
	}
	if rival != "" {
		return "", fmt.Errorf("the columns could be separated by %q or by %q: choose with --delimiter", best, rival)
	}
	return best, nil
}

func parseDelimiter(flag string) (string, error) {
	if named, ok := delimiterNames[strings.ToLower(flag)]; ok {
		return named, nil
	}
	r, size := utf8.DecodeRuneInString(flag)
	if size != len(flag) || strings.ContainsRune("\"\r\n\uFFFD", r) || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return "", fmt.Errorf("--delimiter %s is not usable: give one punctuation mark, or comma, semicolon, tab or pipe", quote(flag))
	}
	return flag, nil
}

// fit is how well a reading suits a list of messages. Steady columns alone
// would mislead, as texts are full of commas.
type fit struct {
	names   int // the weight of its header
	numbers int // rows with a phone number
	steady  int // rows as wide as most, if that is more than one column
}

func fitOf(sample []table.Record, o Options) fit {
	var f fit
	_, f.names = namedHeader(sample, o)
	for i := range sample {
		if holdsNumber(&sample[i]) {
			f.numbers++
		}
	}
	if width, rows := usualLength(sample); width > 1 {
		f.steady = rows
	}
	return f
}

func (f fit) compare(other fit) int {
	return slices.Compare([]int{f.names, f.numbers, f.steady}, []int{other.names, other.numbers, other.steady})
}

// usualLength is the commonest count of cells, the lowest in a tie, and how many records have it.
func usualLength(records []table.Record) (length, count int) {
	counts := map[int]int{}
	for _, record := range records {
		n := len(record.Cells)
		if counts[n]++; counts[n] > count || counts[n] == count && n < length {
			length, count = n, counts[n]
		}
	}
	return length, count
}
