package sms

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func mustTemplate(t *testing.T, text string) *Template {
	t.Helper()
	template, err := ParseTemplate(text)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func TestParseTemplateRefuses(t *testing.T) {
	for text, cause := range map[string]string{
		" ": "empty", "Hi {{name": "not closed", "{{a} {{b}}": "not closed", "{{ }}": "not a placeholder", "{{{a}}}": "not a placeholder",
	} {
		_, err := ParseTemplate(text)
		wantError(t, text, err, cause)
	}
}

func TestFill(t *testing.T) {
	const text = "Hi {{ First Name | there }}, {{order}} {is} ready{{note|}}: {{order}}"
	template := mustTemplate(t, text)
	if got := template.Names(); !slices.Equal(got, []string{"First Name", "order", "note"}) || template.String() != text {
		t.Errorf("names %q of %s", got, template)
	}
	for want, values := range map[string][]string{
		"Hi Sam, A1 {is} ready!: A1":          {"Sam", "A1", "!"},
		"Hi there, A1 {is} ready: A1":         {" ", "A1"},
		"Hi {{order}}, $1%s {is} ready: $1%s": {"{{order}}", "$1%s", ""},
	} {
		if got, err := template.Fill(values); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := template.Fill([]string{"Sam", "", ""}); reasonOf(err) != "empty placeholder" {
		t.Errorf("got %v", err)
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		template, text string
		want           []string // nil is no match
	}{
		{"您的订单{{id}}已发货", "您的订单A17已发货", []string{"A17"}},
		{"您的订单{{id}}已发货", "您的订单已发货", nil},
		{"您的订单{{id}}已发货", "您的订单A17已发货!", nil},
		{"Pay {{sum}}.", "Pay 1.50.", []string{"1.50"}},
		{"{{a}}-{{b}}", "-1-2-3", []string{"-1", "2-3"}},
		{"{{a}}{{b}}", "中文字", []string{"中", "文字"}},
		{"{{a}} or {{a}}", "x or x", []string{"x"}},
		{"{{a}} or {{a}}", "xyz or x", nil},
		{"Hi{{name|}}!", "Hi!", []string{""}},
		{"ab{{x}}ba", "aba", nil},
		{"Fixed", "Fixed", []string{}},
		{"Fixed", "Fixed.", nil},
	} {
		if got, ok := mustTemplate(t, c.template).Match(c.text); ok != (c.want != nil) || !slices.Equal(got, c.want) {
			t.Errorf("%q on %q: %q, %t", c.template, c.text, got, ok)
		}
	}
}

func FuzzMatchUndoesFill(f *testing.F) {
	f.Add("a, b", "!", "x!")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		template := mustTemplate(t, "Hi {{a}}, {{b}}{{c}}!")
		text, err := template.Fill([]string{a, b, c})
		if err != nil || !utf8.ValidString(b) {
			return
		}
		if got, ok := template.Match(text); !ok || "Hi "+got[0]+", "+got[1]+got[2]+"!" != text {
			t.Errorf("%q matches as %q, %t", text, got, ok)
		}
	})
}
