package resident

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gsqld/gsqld/exec/gpu/device"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	stagingBufferBytes = 2 << 20
	// maxStagers is enough to saturate PCIe.
	maxStagers = 16
)

// stager is a stream with a pinned staging buffer, into which uploads are encoded. Both are allocated on
// first use.
type stager struct {
	device device.Device
	stream device.Stream
	buffer []byte
}

// stagerPool holds the idle stagers.
type stagerPool chan *stager

func newStagerPool(dev device.Device) stagerPool {
	all := make(stagerPool, min(runtime.GOMAXPROCS(0), maxStagers))
	for range cap(all) {
		all <- &stager{device: dev}
	}
	return all
}

// runAndWait calls work with an idle stager and waits for its stream, so that any stream can read the result.
func (all stagerPool) runAndWait(work func(*stager) error) (err error) {
	s := <-all
	defer func() { all <- s }()
	defer sqlerr.Recover(&err)
	sqlerr.TrapFaults()
	if s.stream == nil {
		if s.stream, err = s.device.NewStream(); err != nil {
			return err
		}
	}
	return errors.Join(work(s), s.stream.Wait())
}

func (all stagerPool) close() (err error) {
	for range cap(all) {
		s := <-all
		if s.stream != nil {
			err = errors.Join(err, s.stream.Close())
		}
		if s.buffer != nil {
			err = errors.Join(err, s.device.FreeHost(s.buffer))
		}
	}
	return err
}

// upload copies count elements of width bytes to dst. encode writes them, one range at a time and in order.
func (s *stager) upload(dst device.Ptr, count, width int, encode func(out []byte, from, to int)) (err error) {
	if s.buffer == nil {
		if s.buffer, err = s.device.AllocHost(stagingBufferBytes); err != nil {
			return err
		}
	}
	for from := 0; from < count && err == nil; from += stagingBufferBytes / width {
		to := min(count, from+stagingBufferBytes/width)
		out := s.buffer[:(to-from)*width]
		encode(out, from, to)
		err = errors.Join(s.stream.Upload(dst.Plus(int64(from*width)), out), s.stream.Wait())
	}
	return err
}

// uploadGroup uploads chunks concurrently, with one stager for each block range.
type uploadGroup struct {
	ctx     context.Context
	group   *errgroup.Group
	stagers stagerPool
}

func (all stagerPool) newUploadGroup(ctx context.Context) *uploadGroup {
	group, ctx := errgroup.WithContext(ctx)
	return &uploadGroup{ctx, group, all}
}

// addChunk starts to upload a chunk, and does not block.
func (u *uploadGroup) addChunk(col *Column, plan *chunkPlan, arrays Arrays) {
	for i := range plan.ranges {
		u.group.Go(func() error {
			return u.stagers.runAndWait(func(s *stager) error {
				if u.ctx.Err() != nil {
					return context.Cause(u.ctx)
				}
				return col.uploadBlockRange(s, plan, i, arrays)
			})
		})
	}
}

func (u *uploadGroup) wait() error { return u.group.Wait() }
