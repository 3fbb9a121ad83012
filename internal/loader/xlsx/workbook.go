// Package xlsx streams the rows of a workbook.
//
// excelize formats its numbers but does not read it: that library takes a
// truncated sheet for a whole one, gives a cell either as shown or in full but
// not both, and holds the whole archive in memory.
package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
)

// The limits on unzipped size.
const (
	MaxUnzippedBytes = 2 << 30
	maxIndexBytes    = 32 << 20 // each part that is read whole: the list of sheets, the styles
)

// ErrOtherFormat means a zip archive that is not an XLSX workbook.
var ErrOtherFormat = errors.New("not an XLSX workbook")

var errTooLarge = fmt.Errorf("the workbook unzips to more than the limit of %d GiB: save the sheet as CSV", MaxUnzippedBytes>>30)

// Workbook is an open XLSX file.
type Workbook struct {
	Sheets []Sheet

	parts   map[string]*zip.File // by lower-case path
	spooled *scratch
	strings sharedStrings
	formats *formats
}

// Sheet is one tab of a workbook.
type Sheet struct {
	Name   string
	Hidden bool
	part   string
}

// Open reads a workbook in place.
func Open(r io.ReaderAt, size int64) (*Workbook, error) {
	w := &Workbook{}
	return w.orClose(w.load(r, size))
}

// OpenStream reads a workbook through a temporary file, as a zip's index is at its end.
func OpenStream(r io.Reader) (*Workbook, error) {
	spooled, err := newScratch()
	if err != nil {
		return nil, err
	}
	w := &Workbook{spooled: spooled}
	size, err := io.Copy(spooled, io.LimitReader(r, MaxUnzippedBytes+1))
	if err != nil {
		return w.orClose(err)
	}
	return w.orClose(w.load(spooled, size))
}

func (w *Workbook) orClose(err error) (*Workbook, error) {
	if err != nil {
		_ = w.Close() // the first error is the one to tell
		return nil, err
	}
	return w, nil
}

// Close removes the workbook's temporary files.
func (w *Workbook) Close() error {
	return errors.Join(w.spooled.Close(), w.strings.disk.Close(), w.formats.close())
}

func (w *Workbook) load(r io.ReaderAt, size int64) error {
	if err := w.listParts(r, size); err != nil {
		return err
	}
	root, err := w.relationsOf("")
	if err != nil {
		return err
	}
	main := root.ofType("officeDocument")
	if !strings.HasPrefix(path.Base(main), "workbook") || path.Ext(main) != ".xml" {
		return ErrOtherFormat
	}
	related, err := w.relationsOf(main)
	if err != nil {
		return err
	}
	var index struct {
		Settings struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode(main, &index); err != nil {
		return err
	}
	for _, sheet := range index.Sheets {
		if to := related[sheet.ID]; path.Base(to.Type) == "worksheet" {
			w.Sheets = append(w.Sheets, Sheet{Name: sheet.Name, Hidden: sheet.State != "" && sheet.State != "visible", part: to.Target})
		}
	}
	if len(w.Sheets) == 0 {
		return damaged(errors.New("it has no sheets"))
	}

	var styles styleSheet
	if name := related.ofType("styles"); name != "" {
		if err := w.decode(name, &styles); err != nil {
			return err
		}
	}
	if w.formats, err = newFormats(styles, index.Settings.Date1904); err != nil {
		return err
	}
	// Some writers name a table of strings and, having none, leave it out.
	if name := related.ofType("sharedStrings"); w.parts[name] != nil {
		part, err := w.open(name)
		if err != nil {
			return err
		}
		return w.strings.load(part)
	}
	return nil
}

// listParts can trust the sizes in the index, as zip fails a part that outgrows its own.
func (w *Workbook) listParts(r io.ReaderAt, size int64) error {
	if size > MaxUnzippedBytes {
		return errTooLarge
	}
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return damaged(err)
	}
	w.parts = make(map[string]*zip.File, len(archive.File))
	left := uint64(MaxUnzippedBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > left {
			return errTooLarge
		}
		left -= file.UncompressedSize64
		w.parts[partName(file.Name)] = file
	}
	return nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// open returns a part, which holds nothing that needs closing.
func (w *Workbook) open(name string) (io.Reader, error) {
	file := w.parts[name]
	if file == nil {
		return nil, damaged(fmt.Errorf("%q is missing", name))
	}
	part, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return part, nil
}

func (w *Workbook) decode(name string, into any) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	if w.parts[name].UncompressedSize64 > maxIndexBytes {
		return fmt.Errorf("the workbook's %q unzips to more than the limit of %d MiB: save the sheet as CSV", name, maxIndexBytes>>20)
	}
	if err := xml.NewDecoder(part).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// relations are the parts that one part refers to, by id.
type relations map[string]relation

func (w *Workbook) relationsOf(name string) (relations, error) {
	dir, base := path.Split(name)
	listName := dir + "_rels/" + base + ".rels"
	if w.parts[listName] == nil {
		return nil, ErrOtherFormat
	}
	var list struct {
		Relations []relation `xml:"Relationship"`
	}
	if err := w.decode(listName, &list); err != nil {
		return nil, err
	}
	related := relations{}
	for _, to := range list.Relations {
		if !path.IsAbs(to.Target) {
			to.Target = path.Join(dir, to.Target)
		}
		to.Target = partName(to.Target)
		related[to.ID] = to
	}
	return related, nil
}

func (r relations) ofType(kind string) string {
	for _, to := range r {
		if path.Base(to.Type) == kind {
			return to.Target
		}
	}
	return ""
}

// damaged does not wrap its cause, so that an early io.EOF is never taken for the end of the rows.
func damaged(cause error) error {
	return fmt.Errorf("the workbook cannot be read (%s): download or save it again", cause.Error())
}
