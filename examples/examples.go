// Package examples embeds the sample list, so that smsd demo works from any folder.
package examples

import _ "embed"

// Contacts is contacts.csv. Its numbers are in ranges kept for fiction.
//
//go:embed contacts.csv
var Contacts string
