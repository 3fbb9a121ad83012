package dispatch

// workers grow and shrink with need. One that is done waits for another row,
// since growing a new goroutine's stack costs a tenth of an HTTP send.
type workers struct {
	work func(*send)
	idle chan *send
	stop chan struct{}
}

func newWorkers(work func(*send)) workers {
	return workers{work, make(chan *send), make(chan struct{})}
}

func (w workers) start(s *send) {
	select {
	case w.idle <- s:
	default:
		go func() {
			for s != nil {
				w.work(s)
				select {
				case s = <-w.idle:
				case <-w.stop:
					return
				}
			}
		}()
	}
}

func (w workers) dismissIdle() {
	for {
		select {
		case w.idle <- nil:
		default:
			return
		}
	}
}
