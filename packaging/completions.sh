#!/bin/sh
# Writes the shell completions that a release ships.
set -eu
mkdir -p completions
for shell in bash zsh fish powershell; do
	CGO_ENABLED=0 go run -trimpath ./cmd/smsd completion "$shell" >"completions/smsd.$shell"
done
mv completions/smsd.powershell completions/smsd.ps1
