package format

import (
	"context"
	"fmt"
	"os"

	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/exec/buffer"
	"github.com/gsqld/gsqld/format/files"
)

// OpenedFile is a file that is open already, and may have no path.
type OpenedFile struct {
	// Name stands for the file in messages, and gives its format if Format is empty.
	Name string
	// Content must stay open for as long as the relation is read.
	Content *os.File
	Format  string
	Options []catalog.Argument
}

// Relation inspects the file and returns its rows as a relation. Both passes are charged to budget,
// since they run outside any statement.
func (o OpenedFile) Relation(ctx context.Context, budget *buffer.Budget, progress *files.Progress) (*catalog.VirtualTable, error) {
	// Unlike a duplicate of the descriptor, this gives each pass an offset of its own.
	reopen := func(string) (*os.File, error) { return os.Open(fmt.Sprintf("/proc/self/fd/%d", o.Content.Fd())) }
	r, err := newLocalRequest([]string{o.Name}, o.Format, reopen, progress)
	if err != nil {
		return nil, err
	}
	r.Options, r.Budget = o.Options, budget
	return r.buildRelation(ctx)
}
