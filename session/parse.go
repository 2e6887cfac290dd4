package session

import (
	"cmp"
	"context"

	"github.com/gsqld/gsqld/column/pgcodec"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/monitor"
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
	"github.com/gsqld/gsqld/sql/mysql"
)

const (
	// longTextBytes is the length from which parsing can be canceled, and its memory is accounted.
	longTextBytes = 32 << 10
	// ordinaryTextMemory is the most that a text may need and still run under any budget, however small.
	ordinaryTextMemory = 256 << 20
)

// parser parses a session's SQL with cancellation and memory accounting.
type parser struct {
	backend     *monitor.Backend
	settings    *settings.Store
	canceler    *canceler
	reservation *buffer.SessionReservation
}

func parsePostgreSQL(text string) ([]sql.Statement, error) {
	if err := cmp.Or(sql.CheckSize(text), pgcodec.CheckEncoding(text)); err != nil {
		return nil, err
	}
	return sql.Parse(text)
}

// parse parses text in the dialect of gsql.dialect.
func (p *parser) parse(text string) ([]sql.Statement, error) {
	if p.settings.Current.Dialect == settings.MySQLDialect {
		return p.runCancelable(mysql.Parse, text)
	}
	return p.runCancelable(parsePostgreSQL, text)
}

// parseAndPublish is parse for a request's text. Only after a success can other sessions and the log see the text.
func (p *parser) parseAndPublish(text string) ([]sql.Statement, error) {
	trees, err := p.parse(text)
	if err == nil {
		p.backend.UpdateRecord(func(r *monitor.Record) { r.SetText(text) })
	}
	return trees, err
}

// parseNested parses a query that is a function's argument. A failure withholds the text of the whole request.
func (p *parser) parseNested(text string) ([]sql.Statement, error) {
	trees, err := p.runCancelable(parsePostgreSQL, text)
	if err != nil {
		p.backend.UpdateRecord((*monitor.Record).WithholdText)
	}
	return trees, err
}

// runCancelable calls parse, which cannot be interrupted. If the statement is canceled, parse finishes in the
// background and its result is discarded, so it must not use the session.
func (p *parser) runCancelable(parse func(string) ([]sql.Statement, error), text string) ([]sql.Statement, error) {
	ctx := p.canceler.running
	if len(text) < longTextBytes || ctx == nil {
		return parse(text)
	}
	bytes, err := p.reserveMemory(ctx, text)
	if err != nil {
		return nil, err
	}
	var trees []sql.Statement
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = recoverPanic(func() (err error) {
			trees, err = parse(text)
			return err
		})
	}()
	select {
	case <-done:
		return trees, err
	case <-ctx.Done():
		detached := p.reservation.Split(bytes)
		go func() {
			<-done
			detached.Release()
		}()
		return nil, ctx.Err()
	}
}

// reserveMemory reserves the memory in which text is parsed and planned, until the request ends.
func (p *parser) reserveMemory(ctx context.Context, text string) (int64, error) {
	var bytes int64
	err := function.RunCancelable(ctx, func() error {
		bytes = sql.EstimateMemoryBytes(text)
		return sql.CheckSize(text)
	})
	if err != nil {
		return 0, err
	}
	if limit := p.reservation.SharedLimit(); limit > 0 && bytes <= ordinaryTextMemory {
		bytes = min(bytes, limit)
	}
	return bytes, p.reservation.Grow(ctx, bytes)
}
