package sms

import "time"

// DefaultCampaign holds the messages that name no campaign.
const DefaultCampaign = "default"

// Draft is a message as a person or a program wrote it, not yet checked.
type Draft struct {
	Phone     string
	Content   string
	Campaign  string
	Priority  int
	SendAt    time.Time // zero means now
	ExpiresAt time.Time // zero means never
	Sender    string
	Ref       string
	Timezone  string // the recipient's IANA zone, if the caller knows it
}

// Message is a Draft that passed the check.
type Message struct {
	Phone     Phone
	Content   string
	Campaign  string
	Priority  int
	SendAt    time.Time
	ExpiresAt time.Time
	Sender    string
	Ref       string
	Timezone  string

	Country  Region
	Zones    Zones  // every time zone the recipient could be in
	Template string // name of the approved template that Content matches, if any
	Segments int
}

// Phone is a number in E.164 form, with the plus.
type Phone string

// Region is an ISO 3166-1 code in upper case, such as "GB".
type Region string

// Zones is a sorted set of IANA time zone names, joined by commas so that it
// can be compared and stored.
type Zones string
