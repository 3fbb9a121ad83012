package pdu

const (
	septetBits     = 7
	octetBits      = 8
	carriageReturn = 0x0D
)

// fillBits is the gap that starts the text on a septet boundary after a header.
func fillBits(headerOctets int) int {
	return (septetBits - headerOctets*octetBits%septetBits) % septetBits
}

// appendPacked adds septets, eight to seven octets, to the header in out.
func appendPacked(out, septets []byte) []byte {
	bits, count := 0, fillBits(len(out))
	for _, septet := range septets {
		bits |= int(septet) << count
		if count += septetBits; count >= octetBits {
			out = append(out, byte(bits))
			bits >>= octetBits
			count -= octetBits
		}
	}
	if count == octetBits-septetBits {
		bits |= carriageReturn << count // seven zeros would read as an @
	}
	if count > 0 {
		out = append(out, byte(bits))
	}
	return out
}

func unpack(octets []byte, headerOctets int) []byte {
	var septets []byte
	bits, count := 0, 0
	for i, octet := range octets {
		bits |= int(octet) << count
		count += octetBits
		if i == 0 {
			bits >>= fillBits(headerOctets)
			count -= fillBits(headerOctets)
		}
		for ; count >= septetBits; count -= septetBits {
			septets = append(septets, byte(bits&0x7F))
			bits >>= septetBits
		}
	}
	if last := len(septets) - 1; count == 0 && last >= 0 && septets[last] == carriageReturn {
		return septets[:last]
	}
	return septets
}
