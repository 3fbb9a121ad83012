package loader

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"smsd/internal/loader/table"
)

// Column names, as fold spells them.
var (
	phoneNames = regexp.MustCompile(`^(?:` +
		`(?:phone|mobile|mobilephone|mob|cell|cellphone|cellular|tel|telephone|msisdn|gsm|e164)(?:number|no|num|nr)?s?|` +
		`(?:telefon|handy|mobil|ruf|telefoon)(?:nummer|nr)?|(?:numerode|numerodi|numero)?(?:telephone|telefono|telefone|portable|movil|celular|cellulare)|` +
		`mobiel|telemovel|(?:номер)?телефона?|手[机機]|(?:手[机機]|[电電][话話])(?:号|号码|號碼)?|联系电话|移动电话|行動電話|` +
		`(?:携帯|電話|携帯電話)番号|(?:전화|휴대폰|핸드폰|휴대전화)(?:번호)?)$`)
	// A phoneHint names the phone column only if numbers stand under it.
	phoneHints = regexp.MustCompile(`phone|mobil|telefon|whatsapp|手[机機]|[电電][话話]|телефон|` +
		`^(?:to|sms|numbers?|numero|nummer|recipients?|destination|contact|号码)$|` +
		`^(?:contact|sms|recipient|to)(?:number|no)$|(?:cell|tel)\d*$`)
	textNames = regexp.MustCompile(`^(?:(?:sms|text|message|msg)?(?:content|message|text|body|msg)|` +
		`nachricht|mensaje|mensagem|messaggio|bericht|texte|texto|testo|сообщение|текст|` +
		`(?:短信|消息|信息|簡訊)?[内內]容|短信|消息|簡訊|メッセージ|本文|메시지|내용)$`)
	textHints = regexp.MustCompile(`^sms$`)
)

// The optional columns.
const (
	sendAtColumn    = "send_at"
	expiresAtColumn = "expires_at"
	timezoneColumn  = "timezone"
	senderColumn    = "sender"
	refColumn       = "ref"
	priorityColumn  = "priority"
)

// fold spells a name without case, spacing, punctuation or accents.
func fold(name string) string {
	const longest = 256
	if len(name) > longest {
		return name
	}
	folded := strings.Map(func(r rune) rune {
		isAccent := r >= '\u0300' && r <= '\u036F'
		if isAccent || !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	if folded == "" {
		return name
	}
	return norm.NFC.String(folded)
}

var (
	// roundedNumber is a long number as a spreadsheet spoils it.
	roundedNumber = regexp.MustCompile(`^'?\d(?:[.,]\d+)?[Ee]\+?\d\d?$`)
	calendarDate  = regexp.MustCompile(`^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})$`)
)

// looksLikeNumber reports whether a cell was meant as a phone number, valid or not.
func looksLikeNumber(cell string) bool {
	const longest = 80
	if len(cell) > longest {
		return false
	}
	digits := 0
	for _, r := range strings.TrimPrefix(cell, "tel:") {
		switch {
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r), strings.ContainsRune(":,;|\t", r):
			return roundedNumber.MatchString(cell)
		}
	}
	return digits >= 7 && digits <= 18 && !calendarDate.MatchString(cell)
}

// mostlyDigits tells a mistyped number from a column's name.
func mostlyDigits(cell string) bool {
	balance := 0
	for _, r := range cell {
		if unicode.IsDigit(r) {
			balance++
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	return balance > 0
}

// exactCell is a cell with all of its digits, whatever the sheet shows.
func exactCell(record *table.Record, column int) string {
	if column >= 0 && column < len(record.Exact) && record.Exact[column] != "" {
		return record.Exact[column]
	}
	return record.Cell(column)
}

func holdsNumber(record *table.Record) bool {
	return slices.ContainsFunc(record.Cells, looksLikeNumber)
}

// countNumbers counts a column's phone numbers, and its filled cells.
func countNumbers(records []table.Record, column int) (numbers, filled int) {
	for i := range records {
		if cell := records[i].Cell(column); cell != "" {
			filled++
			if looksLikeNumber(exactCell(&records[i], column)) {
				numbers++
			}
		}
	}
	return numbers, filled
}
