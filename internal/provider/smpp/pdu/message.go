package pdu

// Message is the body of submit_sm, deliver_sm or data_sm.
type Message struct {
	ServiceType  string
	Source       Address
	Destination  Address
	Class        byte // esm_class
	Validity     string
	WantsReceipt bool
	Coding       Coding
	Data         []byte // the text's octets, after a header if Class has HasHeader
	InPayload    bool   // Data travels in message_payload, not short_message

	ReceiptedID string // of the message that a receipt is about
	State       State  // of that message; zero if not given

	sar Part // what the sar_* options said, in a Message that was parsed
}

// The values and bits of Message.Class.
const (
	ClassReceipt = 0x04
	ClassInterim = 0x20
	ClassMask    = 0x3C // the bits that tell a person's text, which has none, from a notice
	HasHeader    = 0x40
)

// State is a receipt's message_state.
type State byte

// The states.
const (
	EnRoute State = iota + 1
	Delivered
	Expired
	Deleted
	Undeliverable
	Accepted
	Unknown
	Rejected
)

const (
	tagReceiptedID  = 0x001E
	tagSARReference = 0x020C
	tagSARTotal     = 0x020E
	tagSARIndex     = 0x020F
	tagPayload      = 0x0424
	tagState        = 0x0427

	maxShortMessage = 254
	receiptBits     = 0x03
)

// Append adds the body of a submit_sm or deliver_sm to out.
func (m *Message) Append(out []byte) []byte {
	const protocolID, priority, scheduleTime, replaceIfPresent, cannedMessage = 0, 0, "", 0, 0
	var registeredDelivery byte
	if m.WantsReceipt {
		registeredDelivery = 1
	}
	out = appendAddress(appendAddress(appendCString(out, m.ServiceType), m.Source), m.Destination)
	out = append(out, m.Class, protocolID, priority)
	out = appendCString(appendCString(out, scheduleTime), m.Validity)
	out = append(out, registeredDelivery, replaceIfPresent, byte(m.Coding), cannedMessage)
	if m.InPayload || len(m.Data) > maxShortMessage {
		out = appendOption(append(out, 0), tagPayload, m.Data)
	} else {
		out = append(append(out, byte(len(m.Data))), m.Data...)
	}
	if m.ReceiptedID != "" {
		out = appendOption(out, tagReceiptedID, appendCString(nil, m.ReceiptedID))
	}
	if m.State != 0 {
		out = appendOption(out, tagState, []byte{byte(m.State)})
	}
	return out
}

// ParseMessage reads a submit_sm, deliver_sm or data_sm. Data points into p.Body.
func ParseMessage(p PDU) (Message, error) {
	f := fields{rest: p.Body}
	m := Message{ServiceType: f.cString(), Source: f.address(), Destination: f.address(), Class: f.octet()}
	if p.Command == DataSM {
		m.WantsReceipt = f.octet()&receiptBits != 0
		m.Coding = Coding(f.octet())
	} else {
		f.take(2)   // protocol_id, priority_flag
		f.cString() // schedule_delivery_time
		m.Validity = f.cString()
		m.WantsReceipt = f.octet()&receiptBits != 0
		f.octet() // replace_if_present_flag
		m.Coding = Coding(f.octet())
		f.octet() // sm_default_msg_id
		m.Data = f.take(int(f.octet()))
	}
	// Less than a tag and a length is padding, such as a NUL after the text.
	for len(f.rest) >= 4 {
		tag := f.uint16()
		m.setOption(tag, f.take(int(f.uint16())))
	}
	return m, f.err
}

func (m *Message) setOption(tag uint16, value []byte) {
	option := fields{rest: value}
	switch tag {
	case tagReceiptedID:
		m.ReceiptedID = ParseID(value)
	case tagState:
		m.State = State(option.octet())
	case tagPayload:
		if len(value) > 0 {
			m.Data, m.InPayload = value, true
		}
	case tagSARReference:
		m.sar.Reference = option.uint16()
	case tagSARTotal:
		m.sar.Total = option.octet()
	case tagSARIndex:
		m.sar.Index = option.octet()
	}
}
