package web

import (
	"sync"
	"time"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

const progressInterval = 100 * time.Millisecond

// eventWriter writes newline-delimited JSON events, with a progress event every progressInterval.
type eventWriter struct {
	// mutex is held while a line is written, because the timer also writes lines.
	mutex sync.Mutex
	jsonRowEncoder
	start    time.Time
	timer    *time.Timer
	finished bool
}

type progressEvent struct {
	Elapsed       float64 `json:"elapsed_ms"`
	Rows          int64   `json:"rows_read"`
	GPURows       int64   `json:"rows_read_on_gpu"`
	ExpectedRows  int64   `json:"rows_expected"`
	Bytes         int64   `json:"bytes_read,omitzero"`
	ExpectedBytes int64   `json:"bytes_expected,omitzero"`
}

func newEventWriter(x writerContext) resultWriter {
	e := &eventWriter{jsonRowEncoder: jsonRowEncoder{writerContext: x}, start: time.Now()}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.timer = time.AfterFunc(progressInterval, e.sendProgress)
	return e
}

func (e *eventWriter) sendProgress() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if !e.finished {
		e.putEvent("progress", e.getProgress())
		_ = e.flush()
		e.timer.Reset(progressInterval)
	}
}

func (e *eventWriter) getProgress() progressEvent {
	p := progressEvent{
		Elapsed: float64(time.Since(e.start).Microseconds()) / 1000,
		Bytes:   e.activity.bytes.Bytes.Load(), ExpectedBytes: e.activity.bytes.Size.Load(),
	}
	p.Rows, p.GPURows, p.ExpectedRows = e.activity.rows.Rows()
	return p
}

func (e *eventWriter) putEvent(name string, value any) {
	e.putJSON(`{"`+name+`":`, value)
	e.putString("}\n")
}

func (e *eventWriter) send(name string, value any) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.putEvent(name, value)
}

func (e *eventWriter) markTruncated()      { e.send("truncated", true) }
func (e *eventWriter) Complete(tag string) { e.send("tag", tag) }

func (e *eventWriter) writeSettings(settings map[string]string) { e.send("settings", settings) }

func (e *eventWriter) Notice(severity string, notice *sqlerr.Error) {
	e.send("notice", newDiagnostic(severity, notice))
}

func (e *eventWriter) Columns(fields []column.Field) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.putColumns(`{"columns":`, fields)
	e.putString("}\n")
}

// Rows starts a new line after each flush, which bounds the size of a line for the reader.
func (e *eventWriter) Rows(batch *column.Batch) (err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for row := 0; row < batch.Rows && err == nil; err = e.flushIfFull() {
		e.putString(`{"rows":[`)
		for inLine := 0; row < batch.Rows && (inLine == 0 || len(e.pending) < responseBufferBytes); row++ {
			e.putString(nextSeparator(&inLine))
			e.putRow(batch, row)
		}
		e.putString("]}\n")
	}
	return err
}

func (e *eventWriter) finish(err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.finished = true
	e.timer.Stop()
	if err != nil {
		e.putEvent("error", newDiagnostic("ERROR", err))
	} else {
		e.putEvent("done", e.getProgress())
	}
	e.end(err)
}
