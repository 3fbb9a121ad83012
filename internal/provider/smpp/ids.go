package smpp

import (
	"encoding/hex"
	"math/big"
	"strings"
)

// IDBase says how an SMSC writes one id: in its answer to a submit, then in the receipt.
type IDBase string

// The choices of id_base.
const (
	SameBase       IDBase = "same"
	HexThenDecimal IDBase = "hex-decimal"
	DecimalThenHex IDBase = "decimal-hex"
)

// maxIDLength is the specification's limit.
const maxIDLength = 64

// plainID drops the differences of case and padding that SMSCs put between an
// answer and its receipt.
func plainID(id string) string {
	id = strings.TrimSpace(id)
	if !isPrintableASCII(id) {
		id = hex.EncodeToString([]byte(id))
	}
	for len(id) > 1 && id[0] == '0' {
		id = id[1:]
	}
	return strings.ToLower(id[:min(len(id), 2*maxIDLength)])
}

// fromReceipt writes a receipt's id as plainID wrote that of the answer.
func (b IDBase) fromReceipt(id string) string {
	id = plainID(id)
	switch b {
	case HexThenDecimal:
		return rebase(id, 10, 16)
	case DecimalThenHex:
		return rebase(id, 16, 10)
	default:
		return id
	}
}

func rebase(id string, from, to int) string {
	if number, ok := new(big.Int).SetString(id, from); ok {
		return number.Text(to)
	}
	return id
}
