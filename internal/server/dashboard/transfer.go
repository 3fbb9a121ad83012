package dashboard

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"time"

	"github.com/dustin/go-humanize"
)

type uploadLimit uint64

const maxUpload uploadLimit = 256 << 20

func (l uploadLimit) Bytes() uint64  { return uint64(l) }
func (l uploadLimit) String() string { return humanize.IBytes(uint64(l)) }

// Refusal is also shown by the page, before a file is sent in vain.
func (l uploadLimit) Refusal() string {
	return "That file is larger than " + l.String() + ". Split it, or import it from the command line, which has no limit."
}

// upload is a file from the browser, in a temporary file that only this user can read.
type upload struct {
	Name string
	file *os.File
	size int64
}

func (u *upload) reader() *io.SectionReader { return io.NewSectionReader(u.file, 0, u.size) }

func (u *upload) close() {
	if u.file.Close() == nil {
		os.Remove(u.file.Name()) // for Windows, which keeps the name of an open file
	}
}

// receive stores the one file of a multipart form.
func (v *visit) receive() (*upload, error) {
	const formOverhead = 4 << 10
	limit, tooLarge := int64(maxUpload+formOverhead), problem{http.StatusRequestEntityTooLarge, maxUpload.Refusal()}
	if v.r.ContentLength > limit {
		return nil, tooLarge
	}
	v.takeTime()
	defer v.readBy(time.Time{})
	v.r.Body = http.MaxBytesReader(v.w, steadyReader{v.r.Body, v}, limit)
	form, err := v.r.MultipartReader()
	if err != nil {
		return nil, mistake("Choose a file first.")
	}
	part, err := form.NextPart()
	if err != nil || part.FileName() == "" {
		return nil, mistake("Choose a file first.")
	}
	u := &upload{Name: part.FileName()}
	if u.file, err = os.CreateTemp("", "smsd-upload-"); err != nil {
		return nil, err
	}
	os.Remove(u.file.Name()) // with no name it cannot outlive the process, even after a crash
	if u.size, err = io.Copy(u.file, part); err == nil {
		return u, nil
	}
	u.close()
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if _, disk := errors.AsType[*os.PathError](err); disk {
		return nil, err
	}
	return nil, mistake("The upload broke off before the end of the file. Try again.")
}

// steadyReader allows a body any time, so long as it keeps coming.
type steadyReader struct {
	io.ReadCloser
	visit *visit
}

func (r steadyReader) Read(p []byte) (int, error) {
	r.visit.readBy(time.Now().Add(stallLimit))
	return r.ReadCloser.Read(p)
}

// download streams a CSV file. If that fails midway the connection is cut, so that
// the browser does not keep half a file as if it were whole.
func (v *visit) download(name string, write func(io.Writer) error) error {
	v.takeTime()
	w := &attachment{visit: v, name: name}
	err := write(w)
	if err != nil && w.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

type attachment struct {
	visit *visit
	name  string
	begun bool
}

func (a *attachment) Write(p []byte) (int, error) {
	if !a.begun {
		a.begun = true
		a.visit.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		a.visit.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	}
	a.visit.writeBy(time.Now().Add(stallLimit))
	defer a.visit.takeTime()
	return a.visit.w.Write(p)
}
