package pdu

const interfaceVersion = 0x34

// Bind is the body of a request to log in.
type Bind struct {
	SystemID   string
	Password   string
	SystemType string
}

// Append adds the body's wire form to out.
func (b Bind) Append(out []byte) []byte {
	out = appendCString(appendCString(appendCString(out, b.SystemID), b.Password), b.SystemType)
	return appendAddress(append(out, interfaceVersion), Address{})
}
