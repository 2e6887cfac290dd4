package ddl

import (
	"context"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/catalog"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session/namespace"
	"github.com/gsqld/gsqld/sql"
)

func requireSequenceOwner(sequence catalog.StandaloneSequence) auth.Requirement {
	return auth.RequireSequenceOwner(sequence.Name.Name, sequence.Owner)
}

func newPutSequenceStep(sequence catalog.StandaloneSequence) step {
	return func(_ context.Context, e *executor) error { return e.store.PutSequence(sequence) }
}

// resolveSequence returns the standalone sequence that name refers to, and requires its ownership.
func resolveSequence(p *plan, name sql.Name) (sequence catalog.StandaloneSequence, _ error) {
	for _, qualified := range p.names.ListCandidates(name) {
		if found := p.names.Snapshot().Sequence(qualified); found != nil {
			p.require(requireSequenceOwner(*found))
			return *found, nil
		}
	}
	switch relation, err := p.planner.FindRelation(name); relation.(type) {
	case nil:
		return sequence, err
	case *catalog.VirtualTable:
		return sequence, sqlerr.Unsupported("this use of a sequence that belongs to a column")
	default:
		return sequence, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, name.Name)
	}
}

// isStandaloneSequence reports whether name refers to a standalone sequence, and not to a table or view.
func isStandaloneSequence(names *namespace.Resolver, name sql.Name) bool {
	for _, qualified := range names.ListCandidates(name) {
		if relation := names.Snapshot().Relation(qualified); relation != nil || names.Snapshot().Sequence(qualified) != nil {
			return relation == nil
		}
	}
	return false
}

func planCreateSequence(p *plan, tree *sql.CreateSequence) error {
	name, err := p.resolveNew(tree.Name)
	if err != nil {
		return err
	}
	sequence := catalog.StandaloneSequence{Name: name, Start: tree.Options.Start, Step: tree.Options.Increment, Owner: p.identity.RoleID}
	relation, _ := p.planner.FindRelation(sql.Name{Schema: name.Schema, Name: name.Name})
	exists := relation != nil || findIndexedTable(p.names.Snapshot(), name) != nil || p.names.Snapshot().Sequence(name) != nil
	p.addStep(auth.RequireCreateIn(name.Schema), func(ctx context.Context, e *executor) error {
		switch {
		case exists && tree.IfNotExists:
			e.notifyExists(name.Name)
			return nil
		case exists:
			return newDuplicateRelationError(name.Name)
		}
		if err := e.ensureSchema(name.Schema); err != nil {
			return err
		}
		return e.store.PutSequence(sequence)
	})
	return nil
}

func planDropSequence(p *plan, tree *sql.DropSequence) error {
	for _, name := range tree.Names {
		switch sequence, err := resolveSequence(p, name); {
		case err == nil:
			p.addStep(requireSequenceOwner(sequence), func(_ context.Context, e *executor) error {
				e.store.DropSequence(sequence.Name)
				return nil
			})
		case tree.IfExists && sqlerr.From(err).Code == sqlerr.UndefinedTable:
			p.notifyMissing("sequence", name)
		default:
			return err
		}
	}
	return nil
}

// planSequenceOwnedBy plans ALTER SEQUENCE ... OWNED BY.
func planSequenceOwnedBy(p *plan, tree *sql.AlterSequenceOwner) error {
	sequence, err := resolveSequence(p, tree.Name)
	if err != nil {
		return err
	}
	name, err := p.names.ResolveExisting(tree.Table)
	if err != nil {
		return err
	}
	switch table, isTable := p.names.Snapshot().Relation(name).(*catalog.Table); {
	case !isTable:
		return newNotTableError(name.Name)
	case name.Schema != sequence.Name.Schema || p.access.ACL(toObject(name)).Owner != sequence.Owner:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "sequence must have same schema and owner as table it is linked to")
	case findField(table.Fields(), tree.Column) < 0:
		return newUndefinedColumnError(tree.Column, name.Name)
	default:
		sequence.TableID, sequence.Column = table.ID, tree.Column
		p.addStep(requireSequenceOwner(sequence), newPutSequenceStep(sequence))
		return nil
	}
}

// planChangeSequenceOwner plans OWNER TO, which may be written as ALTER SEQUENCE or ALTER TABLE.
func planChangeSequenceOwner(p *plan, name sql.Name, tree *sql.ChangeOwner) error {
	sequence, err := resolveSequence(p, name)
	if err != nil && tree.IfExists && sqlerr.From(err).Code == sqlerr.UndefinedTable {
		p.notify(sqlerr.Success, "%v, skipping", err)
		return nil
	}
	if err != nil {
		return err
	}
	owner, err := resolveRole(p.access.Roles(), p.identity, tree.Owner)
	if err != nil {
		return err
	}
	sequence.Owner = owner.ID
	p.addStep(auth.RequireMembership(owner.ID), newPutSequenceStep(sequence))
	return nil
}

// planUseSequence plans SET DEFAULT nextval(...), which turns the column into a serial column.
func planUseSequence(p *plan, name catalog.Name, action *sql.UseSequence) (step, error) {
	sequence, err := resolveSequence(p, action.Sequence)
	return func(ctx context.Context, e *executor) error {
		err := e.redefineColumn(ctx, name, action.Column, func(table *catalog.Table, index int) error {
			c := &table.Columns[index]
			if sequence.TableID != table.ID || sequence.Column != c.Name || !c.Type.ID.IsInteger() {
				return sqlerr.Unsupported("nextval as the default of anything but the integer column that owns the sequence").
					WithHint("Use ALTER SEQUENCE ... OWNED BY first, or an identity column.")
			}
			return setDefault(e.planner.Env, c, sql.ColumnDef{Sequence: &sql.SequenceOptions{Start: sequence.Start, Increment: sequence.Step, Name: sequence.Name.Name}})
		})
		if err == nil {
			e.store.DropSequence(sequence.Name)
		}
		return err
	}, err
}

// NewSetval returns the command that applies a call of setval to the sequence of a column. If isCalled is set,
// the next value follows value; otherwise it is value.
func NewSetval(target catalog.ObjectAddress, value int64, isCalled bool) *Command {
	name := catalog.Name{Schema: target.Schema, Name: target.Relation}
	restart := func(table *catalog.Table, index int) error {
		c := &table.Columns[index]
		err := restartSequence(c, &value)
		if err == nil && isCalled {
			c.Sequence.AllocatedCount.Store(1)
		}
		return err
	}
	return &Command{Name: "setval()", build: func(p *plan) error {
		if p.names.Snapshot().Relation(name) == nil {
			return namespace.NewUndefinedRelationError(sql.Name{Name: name.Name})
		}
		p.addStep(auth.RequireOwner(toObject(name)), func(ctx context.Context, e *executor) error {
			return e.redefineColumn(ctx, name, target.Column, restart)
		})
		return nil
	}}
}
