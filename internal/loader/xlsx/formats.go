package xlsx

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"smsd/internal/loader/table"
)

const (
	maxRemembered = 1 << 14
	digitsKept    = 15 // by Excel; any more are the noise of binary fractions
	lastDay       = 2958465
	secondsADay   = 24 * 60 * 60
)

type styleSheet struct {
	Codes []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		FormatID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

type styledValue struct {
	format *format
	value  string
}

type reading struct{ shown, exact string }

// formats shows numbers as their cells do.
type formats struct {
	byStyle  []*format
	unstyled format
	date1904 bool
	// calculator is an empty workbook, the only way into excelize's formatter.
	calculator *excelize.File
	cellsUsed  int
	remembered map[styledValue]reading // formatting is slow, and dates and prices repeat
}

func newFormats(styles styleSheet, date1904 bool) (*formats, error) {
	byID := map[int]*format{}
	for _, custom := range styles.Codes {
		byID[custom.ID] = customFormat(custom.Code)
	}
	f := &formats{date1904: date1904, calculator: excelize.NewFile(), remembered: map[styledValue]reading{}}
	for _, style := range styles.Styles {
		if byID[style.FormatID] == nil {
			byID[style.FormatID] = builtInFormat(style.FormatID)
		}
		f.byStyle = append(f.byStyle, byID[style.FormatID])
	}
	return f, f.calculator.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &date1904})
}

func (f *formats) close() error {
	if f == nil {
		return nil
	}
	return f.calculator.Close()
}

func (f *formats) ofStyle(style int) *format {
	if style < 0 || style >= len(f.byStyle) {
		return &f.unstyled
	}
	return f.byStyle[style]
}

// number returns a stored number as its style shows it, and in full.
func (f *formats) number(stored string, style int) (shown, exact string, err error) {
	numberFormat := f.ofStyle(style)
	// Whole numbers, phone numbers among them, mostly need no work.
	if isDigits(stored) && (numberFormat.class == general && numberFormat.cases == nil || numberFormat.style.NumFmt == 1) {
		return stored, stored, nil
	}
	key := styledValue{numberFormat, stored}
	known, ok := f.remembered[key]
	if !ok {
		if known, err = f.read(stored, numberFormat); err != nil {
			return "", "", err
		}
		if len(f.remembered) == maxRemembered {
			clear(f.remembered)
		}
		f.remembered[key] = known
	}
	return known.shown, known.exact, nil
}

func (f *formats) read(stored string, numberFormat *format) (reading, error) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return reading{}, damaged(strconv.ErrSyntax)
	}
	full := stored
	if !isDigits(stored) {
		full = decimal(value)
	}
	numberFormat = numberFormat.forValue(value)
	isDay := value >= 0 && value <= lastDay
	switch class := numberFormat.class; {
	case class == localDate && isDay:
		iso := f.iso(value)
		return reading{iso, iso}, nil
	case class == date && isDay:
		shown, err := f.show(full, numberFormat)
		return reading{shown, f.iso(value)}, err
	case class == worded:
		return reading{table.Trim(numberFormat.inWords(full)), full}, nil
	case class == numeric && math.Abs(value) < math.Pow10(digitsKept):
		shown, err := f.show(roundingUp(value, full), numberFormat)
		if onlyDecorates(shown, full) {
			full = shown
		}
		return reading{shown, full}, err
	case (class == scientific || strings.ContainsAny(stored, "Ee")) && len(full) > 10 && strings.HasSuffix(full, "00000"):
		// 4.47700E+11 was rounded on its way through a CSV file: its zeros are not real digits.
		return reading{full, strconv.FormatFloat(value, 'E', -1, 64)}, nil
	default:
		return reading{full, full}, nil
	}
}

func decimal(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digitsKept-1, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// roundingUp nudges a half such as 1.005, which Excel shows as 1.01 though its binary form is just below.
func roundingUp(value float64, full string) string {
	if len(full) < digitsKept-3 && strings.Contains(full, ".") && strings.HasSuffix(full, "5") {
		return decimal(value * (1 + 2e-14))
	}
	return full
}

// onlyDecorates reports whether a format has just added what a phone number
// needs and a number cannot hold, such as a plus or a leading zero.
func onlyDecorates(shown, full string) bool {
	bare := strings.Map(func(r rune) rune {
		if strings.ContainsRune("+ ()-./", r) {
			return -1
		}
		return r
	}, shown)
	return isDigits(full) && isDigits(bare) && strings.HasSuffix(bare, full)
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func (f *formats) show(value string, numberFormat *format) (shown string, err error) {
	// The formatter is given codes from the file, and must not take a daemon down with it.
	defer func() {
		if recover() != nil {
			err = damaged(errors.New("a cell's format cannot be applied"))
		}
	}()
	sheet := f.calculator.GetSheetName(0)
	if numberFormat.cell == "" {
		style, err := f.calculator.NewStyle(&numberFormat.style)
		if err != nil {
			return "", damaged(err)
		}
		f.cellsUsed++
		numberFormat.cell = "A" + strconv.Itoa(f.cellsUsed)
		if err := f.calculator.SetCellStyle(sheet, numberFormat.cell, numberFormat.cell, style); err != nil {
			return "", damaged(err)
		}
	}
	if err := f.calculator.SetCellDefault(sheet, numberFormat.cell, value); err != nil {
		return "", damaged(err)
	}
	if shown, err = f.calculator.GetCellValue(sheet, numberFormat.cell); err != nil {
		return "", damaged(err)
	}
	return table.Trim(shown), nil
}

// epoch is day 0. It is right from March 1900, after the leap day that Excel invents.
func (f *formats) epoch() time.Time {
	if f.date1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
}

// iso writes a count of days as a date, a time of day or both.
func (f *formats) iso(days float64) string {
	seconds := int64(math.Round(days * secondsADay))
	layout := time.DateTime
	switch {
	case seconds < secondsADay:
		layout = time.TimeOnly
	case seconds%secondsADay == 0:
		layout = time.DateOnly
	}
	if seconds%60 == 0 {
		layout = strings.TrimSuffix(layout, ":05")
	}
	return time.Unix(f.epoch().Unix()+seconds, 0).UTC().Format(layout)
}

// isoDate is number for the dates that strict workbooks store as text.
func (f *formats) isoDate(stored string, style int) (shown, exact string, err error) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly} {
		moment, err := time.Parse(layout, stored)
		if err != nil {
			continue
		}
		_, offset := moment.Zone()
		days := float64(moment.Unix()+int64(offset)-f.epoch().Unix()) / secondsADay
		shown = f.iso(days)
		if f.ofStyle(style).class == date {
			shown, _, err = f.number(strconv.FormatFloat(days, 'f', -1, 64), style)
		}
		return shown, stored, err
	}
	return stored, stored, nil
}
