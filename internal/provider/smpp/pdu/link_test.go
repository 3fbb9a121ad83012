package pdu

import (
	"errors"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

// pipeLink returns a running link and its peer's end, which has no buffer.
func pipeLink(t *testing.T) (*Link, net.Conn) {
	ours, theirs := net.Pipe()
	link := NewLink(ours, time.Minute)
	go link.Run(func(PDU) {})
	t.Cleanup(func() { link.Fail(net.ErrClosed) })
	return link, theirs
}

func TestARequestStuckBehindAWriteNeverLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link, _ := pipeLink(t)
		first := make(chan error)
		go func() {
			_, err := link.Call(t.Context(), SubmitSM, nil, time.Hour)
			first <- err
		}()
		synctest.Wait()

		if _, err := link.Call(t.Context(), SubmitSM, nil, time.Second); !errors.Is(err, ErrNotSent) {
			t.Errorf("the queued request: %v", err)
		}
		if err := <-first; err == nil || errors.Is(err, ErrNotSent) {
			t.Errorf("the request that was being written: %v", err)
		}
		if link.Open() {
			t.Error("the link is open, so the queued request could still leave")
		}
	})
}

func TestAPeersRequestIsNoAnswerToOurs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link, peer := pipeLink(t)
		go func() {
			request, _ := NewReader(peer).Read()
			_, _ = peer.Write(PDU{Command: DeliverSM, Sequence: request.Sequence}.Append(nil))
		}()
		if _, err := link.Call(t.Context(), SubmitSM, nil, time.Second); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v, want a timeout", err)
		}
	})
}

func TestSequenceNumbersWrap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link, conn := pipeLink(t)
		peer := NewLink(conn, time.Minute)
		go peer.Run(func(PDU) {})
		link.sequence = maxSequence - 1
		for _, want := range []uint32{maxSequence, 1} {
			if got, err := link.Call(t.Context(), EnquireLink, nil, time.Second); err != nil || got.Sequence != want {
				t.Errorf("got %+v, %v; want sequence %d", got, err, want)
			}
		}
	})
}
