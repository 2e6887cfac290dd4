// Package storage opens a data directory as an mvcc.Store, and backs it up.
//
// Package mvcc has the transactions, package segment the files of rows, and package manifest the bbolt file that
// lists what is committed. This package orders their writes: a commit syncs its new segment files and their
// directory, references them in one manifest transaction, and only then becomes visible.
package storage

import (
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/storage/mvcc"
)

// Store is a database, on disk or in memory. It is safe for concurrent use. mvcc.Store documents the methods.
type Store interface {
	Begin() mvcc.Tx
	SetBudget(*buffer.Budget)
}

// NewMemory returns an empty store that writes nothing to disk.
func NewMemory() Store { return mvcc.NewMemoryStore() }
