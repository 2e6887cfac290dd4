package expr

import "slices"

// Set is a set of columns, a bit for each ID. The zero value is empty. Only Add changes a set.
type Set []uint64

// SetOf returns the set of the given columns.
func SetOf(columns ...*Column) Set {
	var s Set
	for _, c := range columns {
		s.Add(c)
	}
	return s
}

// Add puts c in a set that the caller owns.
func (s *Set) Add(c *Column) {
	for len(*s) <= int(c.ID/64) {
		*s = append(*s, 0)
	}
	(*s)[c.ID/64] |= 1 << (c.ID % 64)
}

// Has reports whether c is in s.
func (s Set) Has(c *Column) bool { return s.word(int(c.ID/64))&(1<<(c.ID%64)) != 0 }

// IsEmpty reports whether s has no column.
func (s Set) IsEmpty() bool { return !s.Overlaps(s) }

// Overlaps reports whether a column is in both sets.
func (s Set) Overlaps(other Set) bool {
	for i, word := range s {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// IsSubsetOf reports whether every column of s is in other.
func (s Set) IsSubsetOf(other Set) bool {
	for i, word := range s {
		if word&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Union returns the columns that are in either set.
func (s Set) Union(other Set) Set {
	result := make(Set, max(len(s), len(other)))
	for i := range result {
		result[i] = s.word(i) | other.word(i)
	}
	return result
}

// Without returns the columns of s that are not in other.
func (s Set) Without(other Set) Set {
	result := slices.Clone(s)
	for i := range result {
		result[i] &^= other.word(i)
	}
	return result
}

// Intersect returns the columns that are in both sets.
func (s Set) Intersect(other Set) Set { return s.Without(s.Without(other)) }

// Select returns those of the columns that are in s, in order.
func (s Set) Select(columns []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return !s.Has(c) })
}

func (s Set) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// ReferencedColumns returns the columns that the expressions read, leaving out those inside subqueries.
func ReferencedColumns(exprs ...Expr) Set {
	var s Set
	s.AddReferences(exprs...)
	return s
}

// AddReferences puts the columns that the expressions read in a set that the caller owns.
func (s *Set) AddReferences(exprs ...Expr) {
	for _, e := range exprs {
		if c, ok := e.(*Column); ok {
			s.Add(c)
		} else {
			s.AddReferences(e.Children()...)
		}
	}
}
