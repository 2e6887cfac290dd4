package catalog

// Key is a PRIMARY KEY or UNIQUE constraint. A row with a NULL in a key column conflicts with no other.
type Key struct {
	Name    string
	Columns []int
	Primary bool
	// IndexOnly is set for a key from CREATE UNIQUE INDEX, which is not listed as a constraint.
	IndexOnly bool
}

// Index is the definition from CREATE INDEX. No index structure is built, and no plan depends on it.
type Index struct {
	Name    string
	Columns []int
}

// IndexNames returns the names of the table's keys and indexes, which no relation of its schema may have.
func (t *Table) IndexNames() (names []string) {
	for _, key := range t.Keys {
		names = append(names, key.Name)
	}
	for _, index := range t.Indexes {
		names = append(names, index.Name)
	}
	return names
}

// Check is a CHECK constraint.
type Check struct {
	Name string
	// Text is the condition, whose timestamp literals are interpreted in Zone. Columns has the indexes of the columns that it reads.
	Text, Zone string
	Columns    []int
}
