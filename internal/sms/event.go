package sms

// EventType names something that a hook can subscribe to.
type EventType string

// The events.
const (
	MessageFailed      EventType = "message.failed"
	MessageUnknown     EventType = "message.unknown"
	MessageDelivered   EventType = "message.delivered"
	MessageUndelivered EventType = "message.undelivered"
	ReplyReceived      EventType = "reply.received"
	OptOutAdded        EventType = "optout.added"
	ProviderDown       EventType = "provider.down"
	ProviderBack       EventType = "provider.back"
	CampaignFinished   EventType = "campaign.finished"
)

// EventTypes lists every event.
var EventTypes = []EventType{
	MessageFailed, MessageUnknown, MessageDelivered, MessageUndelivered,
	ReplyReceived, OptOutAdded, ProviderDown, ProviderBack, CampaignFinished,
}
