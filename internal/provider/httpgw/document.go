package httpgw

import "github.com/tidwall/gjson"

// field is a named value: a header, a form field or a node of a JSON body.
type field struct {
	name  string
	value value
	// In a JSON body, a field may instead be one of these.
	raw      string // a number, boolean, null, {} or []
	brackets string // "{}" or "[]", around children
	children []field
}

func parseDocument(name string, node gjson.Result) (field, error) {
	f := field{name: name}
	var err error
	if node.Type == gjson.String {
		f.value, err = parseValue("body", node.Str)
		return f, err
	}
	if node.Type == gjson.JSON {
		f.brackets = "[]"
		if node.IsObject() {
			f.brackets = "{}"
		}
		node.ForEach(func(key, node gjson.Result) bool {
			var child field
			child, err = parseDocument(key.Str, node)
			f.children = append(f.children, child)
			return err == nil
		})
	}
	if len(f.children) == 0 {
		f.raw = node.Raw
	}
	return f, err
}

// appendJSON writes the field's value. It returns false if a placeholder has
// no value, or if that leaves an object or array with nothing in it.
func (f *field) appendJSON(dst []byte, m *message) ([]byte, bool) {
	switch {
	case f.raw != "":
		return append(dst, f.raw...), true
	case f.brackets != "":
		return f.appendChildren(dst, m)
	}
	text, ok := f.value.render(m)
	if f.value.bare() {
		return append(dst, text...), ok
	}
	return gjson.AppendJSONString(dst, text), ok
}

func (f *field) appendChildren(dst []byte, m *message) ([]byte, bool) {
	dst = append(dst, f.brackets[0])
	first := len(dst)
	for i := range f.children {
		child, start := &f.children[i], len(dst)
		if start > first {
			dst = append(dst, ',')
		}
		if f.brackets == "{}" {
			dst = append(gjson.AppendJSONString(dst, child.name), ':')
		}
		var ok bool
		if dst, ok = child.appendJSON(dst, m); !ok {
			dst = dst[:start]
		}
	}
	return append(dst, f.brackets[1]), len(dst) > first
}

// values lists every value in the fields, however deep.
func values(fields []field) []value {
	var all []value
	for _, f := range fields {
		all = append(append(all, f.value), values(f.children)...)
	}
	return all
}
