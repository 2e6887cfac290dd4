package cuda

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gsqld/gsqld/exec/gpu/device"
)

const probeSource = `struct Args { Word words[2]; };
KERNEL(Args, a) { *global<Word>(a.words[0]) = a.words[1]; }`

// probe is a kernel that stores its argument. It shows whether the context still runs kernels.
type probe struct {
	mutex  sync.Mutex
	kernel device.Kernel
	stream device.Stream
	runs   uint64
}

// newProbe compiles and loads the kernel. Its calls go through a copy of g that has no probe, so that
// their own errors start no other run.
func newProbe(g *gpu) (*probe, error) {
	unprobed := new(*g)
	image, err := unprobed.Compile("", probeSource)
	if err != nil {
		return nil, err
	}
	p := &probe{}
	if p.kernel, err = unprobed.Load(image); err != nil {
		return nil, err
	}
	if p.stream, err = unprobed.NewStream(); err != nil {
		return nil, errors.Join(err, p.kernel.Unload())
	}
	return p, nil
}

// run launches the kernel on the stream's word of mapped host memory, and checks what it stored.
func (p *probe) run() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.runs++
	word, address := p.stream.Flag()
	word.Store(0)
	if err := p.stream.Launch(p.kernel, 1, []uint64{uint64(address), p.runs}); err != nil {
		return err
	}
	if err := p.stream.Wait(); err != nil {
		return err
	}
	if stored := word.Load(); stored != p.runs {
		return fmt.Errorf("the probe kernel stored %d instead of %d", stored, p.runs)
	}
	return nil
}

func (p *probe) close() error { return errors.Join(p.stream.Close(), p.kernel.Unload()) }
