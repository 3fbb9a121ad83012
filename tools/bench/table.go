package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"smsd/internal/testenv"
)

// row is one figure of one case on one database, over all its runs.
type row struct {
	benchCase
	engine engine
	runs   []figure // in rising order
}

// median is the middle run, or the mean of the two in the middle.
func (r *row) median() figure {
	middle := r.runs[len(r.runs)/2]
	middle.value = (middle.value + r.runs[(len(r.runs)-1)/2].value) / 2
	return middle
}

type results []*row

// find also finds Kannel's rows, which belong with every database.
func (rs results) find(name, label string, e engine) *row {
	for _, r := range rs {
		if r.name == name && r.runs[0].label == label && (r.engine == e || r.kannel) {
			return r
		}
	}
	return nil
}

func (rs *results) add(c benchCase, e engine, f figure) {
	r := rs.find(c.name, f.label, e)
	if r == nil {
		r = &row{benchCase: c, engine: e}
		*rs = append(*rs, r)
	}
	r.runs = append(r.runs, f)
	slices.SortFunc(r.runs, func(a, b figure) int { return cmp.Compare(a.value, b.value) })
}

func (rs results) print(out io.Writer, judge bool) {
	fmt.Fprintln(out, "| Case | Database | Figure | Median | Range (runs) | CPU µs each: sender / database / carrier | Ratio | Target | Result |")
	fmt.Fprintln(out, "|---|---|---|--:|--:|--:|---|---|---|")
	for _, r := range rs {
		f := r.median()
		var spread, used string
		if n := len(r.runs); n > 1 {
			spread = fmt.Sprintf("%s to %s (%d)", f.unit.format(r.runs[0].value), f.unit.format(r.runs[n-1].value), n)
		}
		if f.unit == perSecond {
			used = f.cpu.String()
		}
		ratio, goal, result := rs.verdict(r)
		if !judge {
			result = ""
		}
		cells := []string{r.name, string(r.engine), f.label, f.unit.format(f.value), spread, used, ratio, goal, result}
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
}

func (rs results) verdict(r *row) (ratio, goal, result string) {
	f := r.median()
	if f.versus != "" {
		other := rs.find(r.against, f.versus, r.engine)
		if other == nil {
			return "", "", ""
		}
		f.value, f.unit = f.value/other.median().value, times
		ratio = f.unit.format(f.value) + " " + other.name
	}
	if f.target == (target{}) {
		return ratio, "", ""
	}
	if result = "**missed**"; f.target.metBy(f.value) {
		result = "met"
	}
	return ratio, f.target.sign + " " + f.unit.format(f.target.bound), result
}

// describe prints what the figures depend on.
func (s *session) describe(out io.Writer, backends []*backend, took time.Duration) {
	fmt.Fprintf(out, "- Hardware: %d cores of %s, %s of memory, Linux %s\n", runtime.NumCPU(),
		inFile("/proc/cpuinfo", `model name\s*: (.*)`), inFile("/proc/meminfo", `MemTotal:\s*(.*)`), inFile("/proc/sys/kernel/osrelease", `(.+)`))
	versions := []string{"smsd " + inOutput(s.smsd, `version (.+)`), runtime.Version()}
	if slices.ContainsFunc(s.results, func(r *row) bool { return r.kannel }) {
		bearerbox, _ := testenv.LookPath("bearerbox") // it has just run
		versions = append(versions, "Kannel "+inOutput(bearerbox, "version `(.+)'"))
	}
	for _, b := range backends {
		versions = append(versions, string(b.engine)+" "+b.version)
	}
	fmt.Fprintf(out, "- Versions: %s\n", strings.Join(versions, ", "))
	fmt.Fprintf(out, "- Run: %s, scale %g, concurrency %d over HTTP and %d over SMPP, in %s\n\n",
		time.Now().Format(time.DateOnly), s.scale, s.concurrencyOver(overHTTP), s.concurrencyOver(overSMPP), took.Round(time.Second))
}

func inFile(path, pattern string) string {
	text, _ := os.ReadFile(path) // reported as unknown
	return firstGroup(text, pattern)
}

func inOutput(program, pattern string) string {
	text, _ := exec.Command(program, "--version").CombinedOutput() // reported as unknown
	return firstGroup(text, pattern)
}

func firstGroup(text []byte, pattern string) string {
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}
