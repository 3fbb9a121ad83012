package pdu

// Status is a response's command_status.
type Status uint32

// The statuses that either end acts on by name.
const (
	OK                Status = 0x00
	BadCommandLength  Status = 0x02
	BadCommand        Status = 0x03
	WrongBindState    Status = 0x04
	AlreadyBound      Status = 0x05
	SystemError       Status = 0x08
	BadDestination    Status = 0x0B
	BadPassword       Status = 0x0E
	SubmitFailed      Status = 0x45
	Throttled         Status = 0x58
	TemporaryAppError Status = 0x64
	PermanentAppError Status = 0x65
)
