package loader

import (
	"fmt"
	"strconv"
	"strings"

	"smsd/internal/sms"
)

func inFile(name string, err error) error {
	if name == "" || name == "-" {
		return err
	}
	return fmt.Errorf("%s: %w", sms.Printable(name), err)
}

func reject(field, reason, format string, args ...any) error {
	return &sms.Rejection{Field: field, Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// quote shows the start of a file's text safely.
func quote(text string) string { return fmt.Sprintf("%.48q", text) }

// quoteAll lists the first of many names.
func quoteAll(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
