version: 2
project_name: smsd

before:
  hooks:
    - packaging/completions.sh

builds:
  - main: ./cmd/smsd
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: ["README*", config.toml, docs, examples/contacts.csv, completions]

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: '{{ envOrDefault "SMSD_MAINTAINER" "smsd" }}'
    section: comm
    description: |-
      bulk SMS dispatcher
      Queues messages from files, SQL, HTTP and Redis, and sends them
      through your providers at the rate that each allows.
    dependencies: [adduser, ca-certificates, init-system-helpers]
    contents:
      - src: packaging/smsd.service
        dst: /usr/lib/systemd/system/smsd.service
        file_info: { mode: 0644 }
      - src: packaging/environment
        dst: /etc/smsd/environment
        type: config|noreplace
        file_info: { mode: 0600 }
      - src: completions/smsd.bash
        dst: /usr/share/bash-completion/completions/smsd
        file_info: { mode: 0644 }
      - src: completions/smsd.zsh
        dst: /usr/share/zsh/vendor-completions/_smsd
        file_info: { mode: 0644 }
      - src: completions/smsd.fish
        dst: /usr/share/fish/vendor_completions.d/smsd.fish
        file_info: { mode: 0644 }
      - src: docs
        dst: /usr/share/doc/smsd
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm
      postremove: packaging/postrm

checksum:
  name_template: checksums.txt

release:
  disable: true # the files stay in dist/
