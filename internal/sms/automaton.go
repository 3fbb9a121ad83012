package sms

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
)

// automaton tells whether a regular expression matches the whole of a string
// of digits, at one table look-up a digit. It is a DFA whose states are built
// as numbers first reach them, so unused patterns cost nothing.
type automaton struct {
	pattern string
	start   atomic.Pointer[automatonState]

	mu      sync.Mutex // held while building
	program *syntax.Prog
	states  map[string]*automatonState
}

type automatonState struct {
	next    [10]atomic.Pointer[automatonState]
	threads []uint32 // the instructions that wait for a digit
	accepts bool
}

func (a *automaton) matches(digits string) bool {
	state := a.start.Load()
	if state == nil {
		state = a.compile()
	}
	for i := range len(digits) {
		if len(state.threads) == 0 {
			return false
		}
		next := state.next[digits[i]-'0'].Load()
		if next == nil {
			next = a.extend(state, digits[i])
		}
		state = next
	}
	return state.accepts
}

// compile panics on a bad pattern, like regexp.MustCompile: all are built in.
func (a *automaton) compile() *automatonState {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.program == nil {
		tree, err := syntax.Parse(a.pattern, syntax.Perl)
		if err == nil {
			a.program, err = syntax.Compile(tree.Simplify())
		}
		if err != nil {
			panic(err)
		}
		a.states = map[string]*automatonState{}
		a.start.Store(a.stateAt([]uint32{uint32(a.program.Start)}))
	}
	return a.start.Load()
}

func (a *automaton) extend(from *automatonState, digit byte) *automatonState {
	a.mu.Lock()
	defer a.mu.Unlock()
	var reached []uint32
	for _, thread := range from.threads {
		if inst := &a.program.Inst[thread]; inst.MatchRune(rune(digit)) {
			reached = append(reached, inst.Out)
		}
	}
	next := a.stateAt(reached)
	from.next[digit-'0'].Store(next)
	return next
}

// stateAt finds or builds the state for a set of instructions.
func (a *automaton) stateAt(reached []uint32) *automatonState {
	slices.Sort(reached)
	reached = slices.Compact(reached)
	var key []byte
	for _, at := range reached {
		key = binary.AppendUvarint(key, uint64(at))
	}
	state := a.states[string(key)]
	if state == nil {
		state = new(automatonState)
		for _, at := range reached {
			a.follow(at, state)
		}
		a.states[string(key)] = state
	}
	return state
}

// follow adds to a state all that an instruction leads to without a digit.
func (a *automaton) follow(at uint32, state *automatonState) {
	switch inst := &a.program.Inst[at]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		a.follow(inst.Out, state)
		a.follow(inst.Arg, state)
	case syntax.InstCapture, syntax.InstNop:
		a.follow(inst.Out, state)
	case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		state.threads = append(state.threads, at)
	case syntax.InstMatch:
		state.accepts = true
	case syntax.InstFail:
	case syntax.InstEmptyWidth:
		panic("sms: anchor in number pattern " + a.pattern)
	}
}
