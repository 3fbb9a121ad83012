package outbox

import "strings"

// pipelineBytes keeps a round trip well under any server's max_allowed_packet.
const pipelineBytes = 1 << 19

// pipeline holds statements whose results nobody needs, so that they travel to
// the server with the next one that has an answer. The server stops at the
// first that fails, so a COMMIT behind them is safe.
type pipeline struct {
	statements []string
	args       []any
	size       int
}

func (p *pipeline) add(statement string, args []any) {
	p.statements, p.args = append(p.statements, statement), append(p.args, args...)
	p.size += len(statement)
	for _, arg := range args {
		p.size += sizeOf(arg)
	}
}

// take empties the pipeline. The arguments are good until the next add.
func (p *pipeline) take() (string, []any) {
	script, args := strings.Join(p.statements, ";\n"), p.args
	*p = pipeline{statements: p.statements[:0], args: p.args[:0]}
	return script, args
}

// lead puts what is waiting in front of a statement.
func (p *pipeline) lead(statement string, args []any) (string, []any) {
	if p == nil || len(p.statements) == 0 {
		return statement, args
	}
	p.add(statement, args)
	return p.take()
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
