package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"smsd/internal/config"
)

//go:embed assets templates
var files embed.FS

func assets() http.Handler { return http.FileServerFS(files) }

// parsePages gives each page its own copy of the layout and the shared parts.
func parsePages() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(templateFuncs).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html") // only a bad pattern fails
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
}

// frame is what the layout shows around a page.
type frame struct {
	Page, Title         string
	SignedIn, Simulated bool
	Notice              notice
	Content             any
}

func (v *visit) render(page, title string, content any) error {
	return v.renderStatus(http.StatusOK, page, title, content)
}

func (v *visit) renderStatus(status int, page, title string, content any) error {
	return v.execute(status, page, "layout", frame{
		Page: page, Title: title, SignedIn: v.signedIn, Notice: v.takeNotice(), Content: content,
		Simulated: slices.ContainsFunc(v.app.Config.Providers, func(p config.Provider) bool { return p.Simulated }),
	})
}

func (v *visit) execute(status int, page, part string, data any) error {
	var html bytes.Buffer
	if err := v.pages[page].ExecuteTemplate(&html, part, data); err != nil {
		return err
	}
	v.writeBy(time.Now().Add(stallLimit))
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // nobody is left to tell
	return nil
}
