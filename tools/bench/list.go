package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"smsd/internal/simulator"
	"smsd/tools/internal/rig"
)

// list is a message each for a run of the rig's people.
type list struct {
	first, count int
	text         func(person int) string
}

func (l list) people() iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := l.first; n < l.first+l.count && yield(n); {
			n++
		}
	}
}

func chineseText(n int) string {
	return "您的订单" + strconv.Itoa(n) + "已发货，预计明天送达，请保持电话畅通。"
}

// longText takes three segments.
func longText(n int) string { return strings.Repeat("We are open late all week. ", 11) + rig.Text(n) }

// sheet is the rows of a file, header first.
type sheet = iter.Seq[[]string]

func (l list) sheet(header []string, cells func(person int) []string) sheet {
	return func(yield func([]string) bool) {
		more := yield(header)
		for n := range l.people() {
			if more = more && yield(cells(n)); !more {
				return
			}
		}
	}
}

func (l list) messages() sheet {
	return l.sheet([]string{"phone", "content"}, func(n int) []string { return []string{rig.Phone(n), l.text(n)} })
}

func (t *trial) writeCSV(rows sheet) string {
	file := get(os.Create(t.path("list.csv")))
	defer file.Close()
	out := csv.NewWriter(bufio.NewWriterSize(file, 1<<20))
	for cells := range rows {
		must(out.Write(cells))
	}
	out.Flush()
	must(out.Error())
	must(file.Sync()) // or the first commit that is timed may wait for it
	return file.Name()
}

// writeXLSX keeps texts in the shared strings, as Excel does.
func (t *trial) writeXLSX(rows sheet) string {
	book, line := excelize.NewFile(), 0
	defer book.Close()
	for cells := range rows {
		line++
		must(book.SetSheetRow("Sheet1", "A"+strconv.Itoa(line), &cells))
	}
	must(book.SaveAs(t.path("list.xlsx")))
	return book.Path
}

// verify fails unless so many people of the list each got their own text exactly once, and nobody else got any.
func (l list) verify(arrivals []simulator.Arrival, people int) error {
	got := make(map[string]string, people)
	for _, a := range arrivals {
		got[a.To] += a.Text // parts come in order
	}
	reached := 0
	for n := range l.people() {
		if text, ok := got[rig.Phone(n)]; ok {
			if reached++; text != l.text(n) {
				return fmt.Errorf("person %d got %q, and should have got %q once", n, text, l.text(n))
			}
		}
	}
	if reached != people || len(got) != people {
		return fmt.Errorf("%d people of the list and %d others were texted, and it should be %d and none", reached, len(got)-reached, people)
	}
	return nil
}
