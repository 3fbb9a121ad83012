//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fewestSamples is how many it takes to tell growth from warming up.
const fewestSamples = 120

// gauge is a quantity that must not grow with the length of the run.
type gauge struct {
	name    string
	read    func() (float64, error)
	noise   float64
	samples []float64
}

type gauges []*gauge

func newGauges(m member, s *storage) gauges {
	const megabyte = 1 << 20
	all := gauges{
		{name: "memory, MB", noise: 10, read: func() (float64, error) {
			bytes, err := m.metric("process_resident_memory_bytes")
			return bytes / megabyte, err
		}},
		{name: "goroutines", noise: 100, read: func() (float64, error) { return m.metric("go_goroutines") }},
		{name: "connections", noise: 100, read: m.sockets},
	}
	if s.server == nil {
		all = append(all, &gauge{name: "WAL, MB", noise: 8, read: func() (float64, error) { return float64(s.walSize()) / megabyte, nil }})
	}
	return all
}

func (all gauges) sample(ctx context.Context) {
	for sleep(ctx, time.Second) == nil {
		for _, g := range all {
			// A daemon that is frozen gives no reading.
			if value, err := g.read(); err == nil {
				g.samples = append(g.samples, value)
			}
		}
	}
}

// thirds gives the median of each third of the run.
func (g *gauge) thirds() (medians [3]float64) {
	for i := range medians {
		if third := slices.Sorted(slices.Values(g.samples[i*len(g.samples)/3 : (i+1)*len(g.samples)/3])); len(third) > 0 {
			medians[i] = third[len(third)/2]
		}
	}
	return medians
}

func (g *gauge) grows() bool {
	thirds := g.thirds()
	return len(g.samples) >= fewestSamples && thirds[2] > 1.25*thirds[0]+g.noise
}

func (all gauges) check(broken breaches) {
	for _, g := range all {
		if g.grows() {
			broken.add(leak, "%s: %.0f", g.name, g.thirds())
		}
	}
}

func (g *gauge) String() string {
	trend := "flat"
	switch {
	case len(g.samples) == 0:
		return "no reading"
	case len(g.samples) < fewestSamples:
		trend = "too short a run to judge"
	case g.grows():
		trend = "GROWING"
	}
	thirds := g.thirds()
	return fmt.Sprintf("%.0f, %.0f, %.0f by thirds of the run; peak %.0f: %s", thirds[0], thirds[1], thirds[2], slices.Max(g.samples), trend)
}

func (m member) metric(name string) (float64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+m.listen+"/metrics", http.NoBody)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err
	}
	line := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(page)
	if line == nil {
		return 0, fmt.Errorf("/metrics has no %s", name)
	}
	return strconv.ParseFloat(string(line[1]), 64)
}

// sockets counts the daemon's connections to the carrier and the database, and those made to it.
func (m member) sockets() (n float64, err error) {
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", m.PID()))
	for _, file := range files {
		if target, err := os.Readlink(file); err == nil && strings.HasPrefix(target, "socket:") {
			n++
		}
	}
	return n, err
}
