package dashboard

import (
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/nyaruka/phonenumbers"

	"smsd/internal/app"
	"smsd/internal/config"
	"smsd/internal/loader"
)

func uploadPage(v *visit) error { return v.render("upload", "New campaign", nil) }

func (d *dashboard) receiveList(v *visit) error {
	list, err := v.receive()
	if err != nil {
		return v.report("/new", "", err)
	}
	f := form{Region: string(v.app.Config.Messages.Region)}
	f.guessColumns(list)
	return v.redirect(d.drafts.add(list, f).address(""))
}

// choice is a select's options, and the value that is selected.
type choice struct {
	Value   string
	Options []option
}

type option struct{ Value, Label string }

func optionsOf(names []string) (options []option) {
	for _, name := range names {
		options = append(options, option{name, name})
	}
	return options
}

var (
	encodings = []option{
		{"", "Unicode (usual)"}, {"windows-1252", "Western European"}, {"windows-1250", "Central European"},
		{"windows-1251", "Cyrillic"}, {"windows-1253", "Greek"}, {"windows-1254", "Turkish"}, {"windows-1255", "Hebrew"},
		{"windows-1256", "Arabic"}, {"windows-1257", "Baltic"}, {"windows-1258", "Vietnamese"}, {"windows-874", "Thai"},
		{"gb18030", "Chinese, simplified"}, {"big5", "Chinese, traditional"}, {"shift_jis", "Japanese"}, {"euc-kr", "Korean"},
		{"utf-16le", "UTF-16"},
	}
	delimiters = []option{{"", "Automatic"}, {"comma", "Comma"}, {"semicolon", "Semicolon"}, {"tab", "Tab"}, {"pipe", "Bar"}}
	expiries   = []option{{"", "Never"}, {"1h", "1 hour"}, {"4h", "4 hours"}, {"12h", "12 hours"}, {"1d", "1 day"}, {"3d", "3 days"}, {"7d", "7 days"}}
)

// countries are labelled by code; the browser knows their names.
func countries() (options []option) {
	for _, code := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedRegions())) {
		options = append(options, option{code, code + " (+" + strconv.Itoa(phonenumbers.GetCountryCodeForRegion(code)) + ")"})
	}
	return options
}

type composeView struct {
	Draft                *draft
	Form                 form
	Outline              loader.Outline
	Templates            []config.Template
	Preview              previewView
	Problem, FileProblem string
	DefaultRegion        bool

	Sheets, Encodings, Delimiters, PhoneColumns, TextColumns, Countries, Expiries choice
}

func composePage(v *visit, d *draft) error { return showCompose(v, d, problem{status: http.StatusOK}) }

func showCompose(v *visit, d *draft, p problem) error {
	f := d.form
	outline, err := loader.Inspect(d.List.reader(), f.fileOptions(d.List))
	page := composeView{
		Draft: d, Form: f, Outline: outline, Templates: v.app.Config.Templates, Problem: p.text, DefaultRegion: v.app.Config.Messages.Region != "",
		Sheets: choice{outline.Sheet, optionsOf(outline.Sheets)}, Encodings: choice{f.Encoding, encodings}, Delimiters: choice{f.Delimiter, delimiters},
		PhoneColumns: choice{f.PhoneColumn, optionsOf(outline.Columns)}, TextColumns: choice{f.TextColumn, optionsOf(outline.Columns)},
		Countries: choice{f.Region, countries()}, Expiries: choice{f.Expires, expiries},
	}
	if err != nil {
		page.FileProblem = sentence(err.Error())
	} else {
		page.Preview = glance(v.app, d.List, f)
	}
	return v.renderStatus(p.status, "compose", "New campaign", page)
}

// saveDraft keeps the form, and then either reads the file anew or checks every row for the review.
func saveDraft(v *visit, d *draft) error {
	d.form, d.review = v.form(), nil
	if v.field("reread") != "" {
		d.form.guessColumns(d.List)
		return v.redirect(d.address(""))
	}
	options, err := d.form.options(d.List)
	var result *app.ImportResult
	if options.DryRun = true; err == nil {
		result, err = v.app.Import(v.ctx, d.List.reader(), options)
	}
	if err != nil {
		p, expected := explain(err)
		if !expected {
			return err
		}
		return showCompose(v, d, p)
	}
	d.review = &review{ID: rand.Text(), Result: result, Options: options}
	return v.redirect(d.address("/review"))
}

// previewView is the first messages as they would be sent, or why there are none.
type previewView struct {
	Result  *app.ImportResult
	Problem string
}

func glance(a *app.App, list *upload, f form) (view previewView) {
	options, err := f.messageOptions(list)
	if err == nil {
		view.Result, err = a.Glance(list.reader(), options)
	}
	if err != nil && !errors.Is(err, errNoText) {
		view.Problem = sentence(err.Error())
	}
	return view
}

// preview answers the script alone. It says so if the upload has gone, where an error page would cost the typed text.
func (d *dashboard) preview(v *visit) error {
	v.takeTime()
	found, err := d.drafts.find(v.r.PathValue("id"))
	if err != nil {
		return v.execute(http.StatusOK, "compose", "preview", previewView{Problem: err.Error()})
	}
	return v.execute(http.StatusOK, "compose", "preview", glance(v.app, found.List, v.form()))
}
