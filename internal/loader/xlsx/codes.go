package xlsx

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

const maxCodeLength = 1024 // Excel's own limit is 255 characters

// class is what a number format does to a value.
type class int

const (
	general    class = iota
	scientific       // shown as general, since it would hide digits
	numeric
	worded // fixed words, around the number or in its place
	date
	localDate // shown as the reader's computer prefers, which the file does not record
)

type format struct {
	class class
	style excelize.Style
	words []nfp.Token // of a worded format
	cell  string      // where the calculator has this format, once it is used

	// cases come first, for the values that they apply to. excelize would pass them over.
	cases []formatCase
}

type formatCase struct {
	operator string
	limit    float64
	format   *format
}

func (f *format) forValue(value float64) *format {
	for _, c := range f.cases {
		if value < c.limit && strings.Contains(c.operator, "<") ||
			value > c.limit && strings.Contains(c.operator, ">") ||
			value == c.limit && strings.Contains(c.operator, "=") {
			return c.format
		}
	}
	return f
}

// builtInFormat knows the ids of ECMA-376 part 1, 18.8.30.
func builtInFormat(id int) *format {
	within := func(from, to int) bool { return from <= id && id <= to }
	switch {
	case id == 11, id == 48:
		return &format{class: scientific}
	case id == 14, id == 22, within(27, 36), within(50, 58), within(71, 81):
		return &format{class: localDate}
	case within(15, 21), within(45, 47):
		return &format{class: date, style: excelize.Style{NumFmt: id}}
	case within(5, 6): // money in the reader's currency, which the file does not record
		return customFormat("#,##0")
	case within(7, 8):
		return customFormat("#,##0.00")
	case within(1, 13), within(37, 44):
		return &format{class: numeric, style: excelize.Style{NumFmt: id}}
	default:
		return &format{class: general}
	}
}

var (
	codeSection   = regexp.MustCompile(`(?:"[^"]*"|[\\_*].|[^;])+`)
	codeCondition = regexp.MustCompile(`\[([<>=]{1,2})(-?[\d.]+)\]`)
)

// customFormat reads a code such as `#,##0.00;-#,##0.00;"free"` or `[<=9999999]###-####;(###) ###-####`.
func customFormat(code string) *format {
	if len(code) > maxCodeLength {
		return &format{class: general}
	}
	sections := codeSection.FindAllString(code, -1)
	if !codeCondition.MatchString(code) {
		custom := plainFormat(code)
		if len(sections) > 2 {
			custom.cases = []formatCase{{"=", 0, plainFormat(sections[2])}}
		}
		return custom
	}
	custom := &format{class: general}
	var cases []formatCase
	for _, section := range sections {
		condition := codeCondition.FindStringSubmatch(section)
		if condition == nil {
			custom = plainFormat(section)
			break
		}
		limit, _ := strconv.ParseFloat(condition[2], 64) // as 0, a bad one does no harm
		cases = append(cases, formatCase{condition[1], limit, plainFormat(strings.Replace(section, condition[0], "", 1))})
	}
	custom.cases = cases
	return custom
}

// plainFormat classes a code by its first section.
func plainFormat(code string) *format {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 || strings.EqualFold(code, "general") {
		return &format{class: general}
	}
	plain := &format{class: worded, style: excelize.Style{CustomNumFmt: &code}, words: sections[0].Items}
	for _, token := range plain.words {
		switch token.TType {
		case nfp.TokenTypeTextPlaceHolder:
			return &format{class: general}
		case nfp.TokenTypeExponential:
			return &format{class: scientific}
		case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
			plain.class = date
			return plain
		case nfp.TokenTypeZeroPlaceHolder, nfp.TokenTypeHashPlaceHolder, nfp.TokenTypeFraction, nfp.TokenTypeCurrencyLanguage:
			plain.class = numeric
		}
	}
	return plain
}

// inWords applies a worded format.
func (f *format) inWords(number string) string {
	var text strings.Builder
	for _, token := range f.words {
		switch token.TType {
		case nfp.TokenTypeGeneral:
			text.WriteString(number)
		case nfp.TokenTypeLiteral:
			text.WriteString(token.TValue)
		}
	}
	return text.String()
}
