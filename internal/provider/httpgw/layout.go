package httpgw

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"smsd/internal/provider/httpx"
)

// layout is the shape of a request, worked out once from the settings.
type layout struct {
	method  string
	format  Format
	headers []field
	body    field // its children are the fields of a form or query
}

var defaultFields = []field{
	{name: "id", value: value{{slot: slotID}}},
	{name: "to", value: value{{slot: slotTo}}},
	{name: "from", value: value{{slot: slotFrom}}},
	{name: "text", value: value{{slot: slotText}}},
}

func newLayout(s *Settings) (*layout, error) {
	l := &layout{method: strings.ToUpper(s.Method), format: Format(strings.ToLower(string(s.Format)))}
	switch {
	case !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodPut}, l.method):
		return nil, bad("method", `must be "POST", "GET" or "PUT"`)
	case l.format != JSON && l.format != Form:
		return nil, bad("format", `must be "json" or "form"`)
	case placeholder.MatchString(s.URL):
		return nil, bad("url", `takes no placeholders; put them in fields, which method = "GET" sends in the query`)
	}
	if err := l.setHeaders(s); err != nil {
		return nil, err
	}
	if err := l.setBody(s); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *layout) setHeaders(s *Settings) (err error) {
	for name, text := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			return bad("headers", "has a character that HTTP does not allow, such as a line break, in "+name)
		}
	}
	if l.headers, err = parseFields("headers", s.Headers); err != nil {
		return err
	}
	for _, header := range l.headers {
		if header.value.uses(slotText) {
			return bad("headers", "cannot carry {{text}}, which may have line breaks")
		}
	}
	if s.Username != "" || s.Password != "" {
		login := value{{literal: httpx.BasicAuth(s.Username, s.Password)}}
		l.headers = append(l.headers, field{name: "Authorization", value: login})
	}
	return nil
}

func (l *layout) setBody(s *Settings) (err error) {
	key := "fields"
	l.body = field{brackets: "{}", children: defaultFields}
	switch {
	case s.Body == "" && len(s.Fields) == 0:
	case s.Body == "":
		l.body.children, err = parseFields(key, s.Fields)
	case len(s.Fields) > 0 || l.method == http.MethodGet || l.format != JSON:
		return bad("body", `is JSON, so it cannot go with fields, method = "GET" or format = "form"`)
	case !gjson.Valid(s.Body):
		return bad("body", `must be valid JSON, with each placeholder inside quotes: "{{text}}"`)
	default:
		key = "body"
		l.body, err = parseDocument("", gjson.Parse(s.Body))
	}
	if err == nil && (!l.uses(slotText) || !l.uses(slotTo, slotToDigits)) {
		return bad(key, `must use {{text}}, and {{to}} or {{to_digits}}, as in { phone = "{{to}}", message = "{{text}}" }`)
	}
	return err
}

func parseFields(key string, table map[string]string) ([]field, error) {
	var fields []field
	for _, name := range sortedKeys(table) {
		v, err := parseValue(key, table[name])
		if err != nil {
			return nil, err
		}
		fields = append(fields, field{name: name, value: v})
	}
	return fields, nil
}

func (l *layout) values() []value { return values(append([]field{l.body}, l.headers...)) }

func (l *layout) uses(wanted ...slot) bool {
	return slices.ContainsFunc(l.values(), func(v value) bool { return v.uses(wanted...) })
}

// constants are the fixed texts of a request. Any of them may be a credential.
func (l *layout) constants() []string {
	var texts []string
	for _, p := range slices.Concat(l.values()...) {
		texts = append(texts, p.literal)
	}
	return texts
}

func (l *layout) write(r *httpx.Request, m *message) {
	r.Header.SetMethod(l.method)
	switch {
	case l.method == http.MethodGet:
		each(l.body.children, m, func(name, text string) { r.AddQuery(name, []byte(text)) })
	case l.format == Form:
		r.Header.SetContentType(httpx.Form)
		each(l.body.children, m, func(name, text string) { r.AddForm(name, []byte(text)) })
	default:
		r.Header.SetContentType(httpx.JSON)
		r.Body, _ = l.body.appendJSON(r.Body, m)
	}
	each(l.headers, m, r.Header.Set)
}

// each visits the fields that have a value for this message.
func each(fields []field, m *message, visit func(name, text string)) {
	for i := range fields {
		if text, ok := fields[i].value.render(m); ok {
			visit(fields[i].name, text)
		}
	}
}
