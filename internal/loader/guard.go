package loader

import (
	"strings"
	"unicode/utf8"

	"smsd/internal/loader/table"
)

// A leading apostrophe guards a cell, so that a spreadsheet takes it as text.
// A cell that would read back as guarded gets one more, so that unguard undoes it exactly.

// isFormula reports whether a spreadsheet could run a cell, once its apostrophes are gone.
func isFormula(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cell, "' "))
	switch first {
	case '=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠':
		return true
	default:
		return false
	}
}

// isFigure reports whether a spreadsheet could rewrite a cell as a number or a
// date, once its apostrophes are gone. A year such as '99 is too short to count.
func isFigure(cell string) bool {
	cell = strings.TrimLeft(cell, "' ")
	return len(cell) > 2 && strings.IndexByte("0123456789(", cell[0]) >= 0 && strings.Trim(cell, "0123456789 .,:/()+-%ETe") == ""
}

// isSignedNumber is true of an E.164 number and of -1.5, which run nothing.
func isSignedNumber(cell string) bool {
	if len(cell) < 2 || cell[0] != '+' && cell[0] != '-' {
		return false
	}
	points := 0
	for i := 1; i < len(cell); i++ {
		if cell[i] == '.' {
			points++
		} else if cell[i] < '0' || cell[i] > '9' {
			return false
		}
	}
	return points <= 1 && len(cell) > points+1
}

func isGuarded(cell string) bool {
	return strings.HasPrefix(cell, "'") && (isFormula(cell) || isFigure(cell))
}

// unguard returns the text of a guarded cell, or of one written as ="0123" to the same end.
func unguard(cell string) string {
	switch {
	case cell == "" || cell[0] != '\'' && cell[0] != '=':
		return cell
	case isGuarded(cell):
		return table.Trim(cell[1:])
	case strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) && strings.Count(cell, `"`) == 2:
		return table.Trim(cell[2 : len(cell)-1])
	default:
		return cell
	}
}
