package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"
)

var identifier = regexp.MustCompile(`\w+`)

// preload reads each column that a query names, so that a cold run finds its data resident and pays
// only for being a new shape.
func preload(ctx context.Context, c *client, base *baseline) error {
	named := map[string]bool{}
	for _, r := range base.References {
		for _, word := range identifier.FindAllString(r.Query.Text, -1) {
			named[word] = true
		}
	}
	for _, t := range base.Tables {
		for _, name := range t.Columns {
			if !named[t.Name] || !named[name] {
				continue
			}
			if _, err := c.query(ctx, fmt.Sprintf("SELECT max(%s) FROM %s", name, t.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareThroughput has one client, and then many at once, each run every query that was right.
func (b *bench) compareThroughput(ctx context.Context, target *server, outcomes []outcome) error {
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.queryError != nil || o.gpuUnsupportedReason != "" })
	one, err := b.throughput(ctx, target, outcomes, 1)
	if err != nil {
		return err
	}
	many, err := b.throughput(ctx, target, outcomes, b.clients)
	if err != nil {
		return err
	}
	fmt.Fprintf(b.out, "\nQueries a second: %.1f with 1 client, %.1f with %d (%.2fx), all right.\n", one, many, b.clients, many/one)
	return nil
}

// throughput starts each client at another query, and checks the answers once the clock has stopped.
func (b *bench) throughput(ctx context.Context, target *server, outcomes []outcome, clients int) (float64, error) {
	each := b.hotRuns * len(outcomes)
	results, faults := make([][]*result, clients), make([]error, clients)
	nth := func(client, i int) outcome { return outcomes[(client*len(outcomes)/clients+i)%len(outcomes)] }
	var running sync.WaitGroup
	start := time.Now()
	for number := range clients {
		running.Go(func() {
			c := &client{url: target.url, engine: b.engine}
			defer c.close()
			for i := 0; i < each && faults[number] == nil; i++ {
				var got *result
				got, faults[number] = c.query(ctx, nth(number, i).Query.Text)
				results[number] = append(results[number], got)
			}
		})
	}
	running.Wait()
	elapsed := time.Since(start)
	if err := errors.Join(faults...); err != nil {
		return 0, fmt.Errorf("with %d clients: %w", clients, err)
	}
	for number := range clients {
		for i, got := range results[number] {
			o := nth(number, i)
			if err := o.Answer.check(got.rows()); err != nil {
				return 0, fmt.Errorf("wrong answer to %s with %d clients: %w", o.Query.name(), clients, err)
			}
		}
	}
	return float64(clients*each) / elapsed.Seconds(), nil
}
