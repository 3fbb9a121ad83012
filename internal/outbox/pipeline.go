package outbox

import "strings"

// pipelineBytes keeps a round trip well under any server's max_allowed_packet.
const pipelineBytes = 1 << 19

// pipeline holds statements until one's answer is needed, so that they travel to
// the server together. It stops at the first that fails, so a COMMIT behind them is safe.
type pipeline struct {
	statements []string
	args       []any
	readers    []reader // of the queries among them
	size       int
}

func (p *pipeline) add(statement string, args []any, read reader) {
	p.statements, p.args = append(p.statements, statement), append(p.args, args...)
	if read != nil {
		p.readers = append(p.readers, read)
	}
	p.size += len(statement)
	for _, arg := range args {
		p.size += sizeOf(arg)
	}
}

// take empties the pipeline. The arguments are good until the next add.
func (p *pipeline) take() (script string, args []any, readers []reader) {
	script, args, readers = strings.Join(p.statements, ";\n"), p.args, p.readers
	*p = pipeline{args: p.args[:0]}
	return script, args, readers
}

func sizeOf(arg any) int {
	switch value := arg.(type) {
	case string:
		return len(value)
	case []byte:
		return len(value)
	default:
		return 16
	}
}
