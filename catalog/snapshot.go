package catalog

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tidwall/btree"
)

// Snapshot is an immutable set of objects, safe for concurrent use. It is a copy-on-write B-tree, so deriving one
// snapshot from another takes logarithmic time. It also has a write set: the keys written since ClearWriteSet,
// which lets Diff ignore all other objects.
//
// A snapshot stays readable after its transaction has ended, except for the data of its tables' blocks.
type Snapshot struct {
	objects, writeSet tree
}

type tree = btree.BTreeG[entry]

type entry struct {
	key    ObjectKey
	object Object
}

// emptyTree has no locks, since a tree is modified only before it is shared.
var emptyTree = *btree.NewBTreeGOptions(func(a, b entry) bool { return a.key.compare(b.key) < 0 }, btree.Options{NoLocks: true, Degree: 8})

func (k ObjectKey) compare(other ObjectKey) int {
	switch {
	case k.Kind != other.Kind:
		return strings.Compare(string(k.Kind), string(other.Kind))
	case k.Schema != other.Schema:
		return strings.Compare(k.Schema, other.Schema)
	default:
		return cmp.Or(cmp.Compare(k.ParentID, other.ParentID), strings.Compare(k.Name, other.Name))
	}
}

// NewSnapshot returns a snapshot of objects with an empty write set.
func NewSnapshot(objects ...Object) *Snapshot {
	return (&Snapshot{emptyTree, emptyTree}).With(objects...).ClearWriteSet()
}

// clone returns a copy that may be modified. btree's Copy writes to its receiver, so it is called on a copy of
// each tree's header, never on the shared one.
func (s *Snapshot) clone() *Snapshot {
	next := *s
	next.objects, next.writeSet = *next.objects.Copy(), *next.writeSet.Copy()
	return &next
}

// With returns s with objects added, each replacing any object with the same key.
func (s *Snapshot) With(objects ...Object) *Snapshot {
	next := s.clone()
	for _, object := range objects {
		key := object.Key()
		next.objects.Set(entry{key, object})
		next.writeSet.Set(entry{key: key})
	}
	return next
}

// Without returns s without the objects that have keys.
func (s *Snapshot) Without(keys ...ObjectKey) *Snapshot {
	next := s.clone()
	for _, key := range keys {
		next.objects.Delete(entry{key: key})
		next.writeSet.Set(entry{key: key})
	}
	return next
}

// ClearWriteSet returns the same objects with an empty write set.
func (s *Snapshot) ClearWriteSet() *Snapshot { return &Snapshot{s.objects, emptyTree} }

// Get returns the object with key, or nil.
func (s *Snapshot) Get(key ObjectKey) Object {
	found, _ := s.objects.Get(entry{key: key})
	return found.object
}

// Len returns the number of objects.
func (s *Snapshot) Len() int { return s.objects.Len() }

// All yields the objects in key order.
func (s *Snapshot) All() iter.Seq[Object] {
	return s.scan(ObjectKey{}, func(ObjectKey) bool { return true })
}

// scan yields the objects from key first on, until inRange is false.
func (s *Snapshot) scan(first ObjectKey, inRange func(ObjectKey) bool) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		s.objects.Ascend(entry{key: first}, func(e entry) bool { return inRange(e.key) && yield(e.object) })
	}
}

// scanKind yields the objects of type T among those whose keys have kind.
func scanKind[T any](s *Snapshot, kind ObjectKind) iter.Seq[T] {
	return func(yield func(T) bool) {
		for object := range s.scan(ObjectKey{Kind: kind}, func(key ObjectKey) bool { return key.Kind == kind }) {
			if typed, ok := object.(T); ok && !yield(typed) {
				return
			}
		}
	}
}

// scanSchema yields the objects in schema whose keys have kind.
func (s *Snapshot) scanSchema(kind ObjectKind, schema string) iter.Seq[Object] {
	return s.scan(ObjectKey{Kind: kind, Schema: schema}, func(key ObjectKey) bool { return key.Kind == kind && key.Schema == schema })
}

// Change is a key whose object differs between two snapshots. Before is nil for a new key, and After for a
// removed one. A rename is one change of each sort.
type Change struct {
	Key           ObjectKey
	Before, After Object
}

// Diff returns the changes from before to after, in key order. after must derive from before by With and Without.
func Diff(before, after *Snapshot) (changes []Change) {
	after.writeSet.Scan(func(e entry) bool {
		if change := (Change{e.key, before.Get(e.key), after.Get(e.key)}); change.Before != change.After {
			changes = append(changes, change)
		}
		return true
	})
	return changes
}
