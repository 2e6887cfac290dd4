package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// outcome is what gsqld made of one query.
type outcome struct {
	reference
	times times
	// gpuUnsupportedReason is why gsql.engine = gpu refused the query, which then ran under auto.
	gpuUnsupportedReason string
	plan                 string
	queryError           error
}

func (b *bench) load(ctx context.Context, target *server) error {
	c := &client{url: target.url, engine: "auto"}
	defer c.close()
	for _, t := range b.data.tables {
		for _, statement := range b.data.loadStatements(t) {
			if _, err := c.query(ctx, statement); err != nil {
				return fmt.Errorf("%s: %w", statement, err)
			}
		}
		if err := b.data.release(b.data.parquetFile(t)); err != nil {
			return err
		}
	}
	_, err := c.query(ctx, "ANALYZE")
	return err
}

// measureGsqld times and checks each query through pgwire. One that fails does not stop the others.
func (b *bench) measureGsqld(ctx context.Context, target *server, base *baseline) error {
	chosen, fallback := &client{url: target.url, engine: b.engine}, &client{url: target.url, engine: "auto"}
	defer chosen.close()
	defer fallback.close()
	if b.preload {
		if err := b.phase("Preloaded", func() error { return preload(ctx, chosen, base) }); err != nil {
			return err
		}
	}
	watch := b.stopwatch(target.pid)
	report := startReport(b.out, watch)
	for _, r := range base.References {
		o := b.measureQuery(ctx, chosen, watch, r)
		if refusal, ok := errors.AsType[*pgconn.PgError](o.queryError); ok && refusal.Code == "0A000" && b.engine == "gpu" {
			o = b.measureQuery(ctx, fallback, watch, r)
			o.gpuUnsupportedReason = strings.TrimSpace(refusal.Message + " " + refusal.Detail)
		}
		report.add(o)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	err := errors.Join(report.finish(), b.writePlans(report.outcomes))
	if b.reportDir != "" {
		err = errors.Join(err, b.publish(report))
	}
	if b.clients > 0 {
		err = errors.Join(err, b.compareThroughput(ctx, target, report.outcomes))
	}
	return err
}

// measureQuery checks the answer of every run, since a hot run takes other paths than a cold one.
func (b *bench) measureQuery(ctx context.Context, c *client, watch stopwatch, r reference) outcome {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	o := outcome{reference: r}
	if o.queryError = c.connect(ctx); o.queryError != nil {
		return o
	}
	var results []*result
	o.times, results, o.queryError = measure(watch, func() (*result, error) { return c.query(ctx, r.Query.Text) })
	for i, got := range results {
		if err := r.Answer.check(got.rows()); err != nil && o.queryError == nil {
			o.queryError = fmt.Errorf("wrong answer in run %d: %w", i+1, err)
		}
	}
	if b.explainFile != "" || b.reportDir != "" {
		o.plan = explain(ctx, c, r.Query)
	}
	return o
}

func explain(ctx context.Context, c *client, q query) string {
	lines, err := c.query(ctx, "EXPLAIN ANALYZE "+q.Text)
	if err != nil {
		return err.Error() + "\n"
	}
	var plan strings.Builder
	for _, row := range lines.rows() {
		fmt.Fprintf(&plan, "%s\n", row[0])
	}
	return plan.String()
}

func (b *bench) writePlans(outcomes []outcome) error {
	if b.explainFile == "" {
		return nil
	}
	var plans strings.Builder
	for _, o := range outcomes {
		fmt.Fprintf(&plans, "-- %s\n%s\n", o.Query.name(), o.plan)
	}
	return os.WriteFile(b.explainFile, []byte(plans.String()), 0o644)
}
