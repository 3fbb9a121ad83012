// Package rig drives the real smsd binary, for the fault run and the benchmarks.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"smsd/internal/sms"
)

// Build compiles smsd into dir and returns its path. It must run inside the module.
func Build(ctx context.Context, dir string) (string, error) {
	binary, err := filepath.Abs(filepath.Join(dir, "smsd"))
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary, "smsd/cmd/smsd")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build smsd: %w\n%s", err, out)
	}
	return binary, nil
}

// Smsd is the binary together with one settings file.
type Smsd struct {
	Binary     string
	ConfigPath string
	Env        []string // added to this process's own
}

// New writes config to dir/name.toml. The log of what Start starts goes beside it.
func New(binary, dir, name string, config Config) (*Smsd, error) {
	path := filepath.Join(dir, name+".toml")
	return &Smsd{Binary: binary, ConfigPath: path}, config.Write(path)
}

// Command prepares smsd with args.
func (s *Smsd) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Binary, slices.Concat([]string{"--config", s.ConfigPath}, args)...)
	cmd.Env = append(os.Environ(), s.Env...)
	return cmd
}

// Run runs a command to its end and returns its standard output. Any status
// but 0 is an error, which wraps an *exec.ExitError.
func (s *Smsd) Run(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := s.Command(ctx, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("smsd %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// Counts returns the number of messages in each state, as smsd status gives it.
func (s *Smsd) Counts(ctx context.Context) (map[sms.State]int, error) {
	out, err := s.Run(ctx, "status", "--json")
	if err != nil {
		return nil, err
	}
	var status struct {
		Counts map[sms.State]int `json:"counts"`
	}
	if err := json.Unmarshal(out, &status); err != nil {
		return nil, fmt.Errorf("smsd status: %w", err)
	}
	return status.Counts, nil
}
