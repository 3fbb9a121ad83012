# The programs that the checks need. Sourced by .ci/run, which sets $tools.

debian_packages=(
	mariadb-server
	galera-4 rsync lsof socat iproute2 # a cluster, and its state transfer
	faketime                           # a database whose clock is wrong
	redis-server
	kannel kannel-extras libnet-smpp-perl # gateways and SMPP peers that are not ours
	chromium                              # the dashboard
	prometheus                            # for promtool
	php-cli                               # the examples
	libcurl4-openssl-dev curl
	gcc libc6-dev # the C example and the race detector
)
linter_version=2.12.2

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() (
	missing=()
	for package in "${debian_packages[@]}"; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
	done
	((${#missing[@]})) || exit 0

	# Tests start their own servers. This file tells Debian not to start any.
	policy=/usr/sbin/policy-rc.d
	if [[ ! -e $policy ]]; then
		trap 'as_root rm -f "$policy"' EXIT
		printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
		as_root chmod +x "$policy"
	fi
	as_root apt-get update -q
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
		-o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-unsafe-io "${missing[@]}"
)

install_linter() {
	command -v golangci-lint && return
	# Compiling it takes minutes, so a ready build comes first.
	if command -v micromamba && micromamba create -qy -p "$tools/linter" -c conda-forge "golangci-lint=$linter_version"; then
		mkdir -p "$tools/bin"
		ln -sf "$tools/linter/bin/golangci-lint" "$tools/bin/"
	else
		GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$linter_version"
	fi
}
