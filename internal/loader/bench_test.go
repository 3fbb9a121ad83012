package loader_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"smsd/internal/loader"
)

const benchRows = 100_000

func benchText(row int) string {
	return fmt.Sprintf("Your order %d is ready, and waits at the front desk until Friday.", row)
}

func benchmarkReading(b *testing.B, content string, o loader.Options) {
	b.ReportAllocs()
	for b.Loop() {
		file, err := loader.Open(strings.NewReader(content), o)
		rows := -1
		for ; err == nil; rows++ {
			_, err = file.Next()
		}
		if !errors.Is(err, io.EOF) || rows != benchRows {
			b.Fatalf("%d rows, %v", rows, err)
		}
		file.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*benchRows), "ns/row")
}

func BenchmarkCSV(b *testing.B) {
	var content strings.Builder
	content.WriteString("phone,content\n")
	for i := range benchRows {
		fmt.Fprintf(&content, "+1%d,%q\n", 2025550100+i, benchText(i))
	}
	b.Run("column", func(b *testing.B) { benchmarkReading(b, content.String(), loader.Options{}) })
	b.Run("template", func(b *testing.B) { benchmarkReading(b, content.String(), withText("Acme: {{content}}")) })
}

func BenchmarkXLSX(b *testing.B) {
	for _, c := range []struct {
		name string
		more func(row int) string
	}{
		{"plain", func(int) string { return "" }},
		{"dates", func(row int) string { return fmt.Sprintf(`<c s="1"><v>%d</v></c>`, 45000+row%365) }},
		{"distinct prices", func(row int) string { return fmt.Sprintf(`<c s="2"><v>%d.5</v></c>`, row) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			benchmarkReading(b, longWorkbook(b, benchRows, benchText, c.more), loader.Options{PhoneColumn: "1", TextColumn: "2"})
		})
	}
}

func BenchmarkSheetWriter(b *testing.B) {
	w, cells := loader.NewSheetWriter(io.Discard), []string{"1", ann, benchText(1), "delivered", "2027-03-04T09:30:00Z"}
	b.ReportAllocs()
	for b.Loop() {
		if err := w.Write(cells); err != nil {
			b.Fatal(err)
		}
	}
}
