package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"smsd/internal/app"
	"smsd/internal/loader"
	"smsd/internal/sms"
)

// form is the new campaign's form, as it was typed.
type form struct {
	Sheet, Encoding, Delimiter string
	PhoneColumn, Region        string
	TextColumn, Text           string // Text counts only without a TextColumn
	Campaign, Sender, Priority string
	At, Zone, Expires          string
	Window, Budget             string
	Smart, AllowRepeats        bool
}

func (v *visit) form() form {
	return form{
		Sheet: v.r.Form.Get("sheet"), Encoding: v.field("encoding"), Delimiter: v.field("delimiter"),
		PhoneColumn: v.field("phone_column"), Region: v.field("region"), TextColumn: v.field("text_column"),
		Text:     strings.ReplaceAll(v.field("text"), "\r\n", "\n"), // browsers add the CR, which would be paid for
		Campaign: v.field("campaign"), Sender: v.field("sender"), Priority: v.field("priority"),
		At: v.field("at"), Zone: v.field("zone"), Expires: v.field("expires"),
		Window: v.field("window"), Budget: v.field("budget"),
		Smart: v.field("smart") != "", AllowRepeats: v.field("allow_repeats") != "",
	}
}

func (f *form) fileOptions(list *upload) loader.Options {
	return loader.Options{Name: list.Name, Sheet: f.Sheet, Encoding: f.Encoding, Delimiter: f.Delimiter, Smart: f.Smart}
}

// guessColumns fills in the columns that are not chosen yet, or that the file no longer has.
func (f *form) guessColumns(list *upload) {
	outline, err := loader.Inspect(list.reader(), f.fileOptions(list))
	if err != nil {
		return // the page shows why
	}
	if !slices.Contains(outline.Columns, f.PhoneColumn) {
		f.PhoneColumn = outline.PhoneColumn
	}
	if !slices.Contains(outline.Columns, f.TextColumn) {
		if f.TextColumn = ""; f.Text == "" {
			f.TextColumn = outline.TextColumn
		}
	}
}

// messageOptions are the ones that decide who gets which text.
func (f *form) messageOptions(list *upload) (o app.ImportOptions, err error) {
	o.File, o.Sender = f.fileOptions(list), f.Sender
	o.File.PhoneColumn, o.File.TextColumn = f.PhoneColumn, f.TextColumn
	zone, zoneErr := parseField("Time zone", cmp.Or(f.Zone, "UTC"), parseZone)
	o.Region, err = parseField("Country", f.Region, sms.ParseRegion)
	if err = cmp.Or(zoneErr, err); err != nil {
		return o, err
	}
	o.File.Now = time.Now().In(zone)
	switch {
	case f.TextColumn != "":
	case f.Text == "":
		err = errNoText
	default:
		o.File.Text, err = parseField("Message", f.Text, sms.ParseTemplate)
	}
	return o, err
}

var errNoText = mistake("Write the message, or choose the column that holds it.")

func (f *form) options(list *upload) (app.ImportOptions, error) {
	o, err := f.messageOptions(list)
	if err != nil {
		return o, err
	}
	o.Campaign, o.AllowRepeats = f.Campaign, f.AllowRepeats
	var errs [5]error
	o.At, errs[0] = parseField("Start", f.At, func(text string) (sms.Moment, error) { return parseFuture(text, o.File.Now) })
	o.Expires, errs[1] = parseField("Give up after", f.Expires, func(text string) (sms.Moment, error) { return parseFuture(text, o.File.Now) })
	o.Priority, errs[2] = parseField("Priority", f.Priority, parsePriority)
	o.Change.Window, errs[3] = parseField("Sending hours", f.Window, pointer(sms.ParseWindow))
	o.Change.Budget, errs[4] = parseField("Budget", f.Budget, pointer(sms.ParseMoney))
	return o, cmp.Or(errs[:]...)
}

// pointer makes an empty field nil, which leaves an existing campaign's rule alone.
func pointer[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
}

func parseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%q is not known; use a name such as Europe/London", name)
	}
	return zone, nil
}

// parseFuture refuses the past, since a mistyped date would send everything at once.
func parseFuture(text string, now time.Time) (sms.Moment, error) {
	moment, err := sms.ParseMoment(text, now)
	if err == nil && !moment.Time.After(now) {
		err = errors.New(wallTime(moment.Time) + " has passed; choose a later time, or leave it empty")
	}
	return moment, err
}

// wallTime names the zone in full, for a time that someone is about to rely on.
func wallTime(t time.Time) string {
	return t.Format("Monday 2 January 2006 at 15:04") + " (" + strings.ReplaceAll(t.Location().String(), "_", " ") + ")"
}
