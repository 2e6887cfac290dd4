package catalog

import "slices"

// Dependency records that the query of View names the relation On.
type Dependency struct{ View, On Identity }

// findDependents returns a Dependency for each other view that depends on roots, directly or transitively.
func (s *Snapshot) findDependents(roots []Identity) (dependencies []Dependency) {
	views, visited := slices.Collect(scanKind[*View](s, KindRelation)), slices.Clone(roots)
	for i := 0; i < len(visited); i++ {
		for _, view := range views {
			if slices.Contains(view.Uses, visited[i].ID) && !slices.Contains(visited, view.identity()) {
				visited = append(visited, view.identity())
				dependencies = append(dependencies, Dependency{view.identity(), visited[i]})
			}
		}
	}
	return dependencies
}

// findInvalidView returns a view that depends on a missing relation or on a cycle, or nil.
func (s *Snapshot) findInvalidView() *View {
	valid := map[uint64]bool{}
	for table := range s.Tables() {
		valid[table.ID] = true
	}
	for pending := slices.Collect(scanKind[*View](s, KindRelation)); len(pending) > 0; {
		previousCount := len(pending)
		pending = slices.DeleteFunc(pending, func(view *View) bool {
			valid[view.ID] = !slices.ContainsFunc(view.Uses, func(id uint64) bool { return !valid[id] })
			return valid[view.ID]
		})
		if len(pending) == previousCount {
			return pending[0]
		}
	}
	return nil
}

// listComments returns the comments on relation and on its columns.
func (s *Snapshot) listComments(relation Identity) (comments []*Comment) {
	first := ObjectKey{Kind: KindComment, Schema: relation.Name.Schema, ParentID: relation.ID}
	for object := range s.scan(first, func(key ObjectKey) bool { return key.Kind == KindComment && key.ParentID == relation.ID }) {
		comments = append(comments, object.(*Comment))
	}
	return comments
}

// withoutRelations returns s without relations and their grants and comments.
func (s *Snapshot) withoutRelations(relations []Identity) *Snapshot {
	var keys []ObjectKey
	for _, relation := range relations {
		keys = append(keys, relationKey(relation.Name), Target{Schema: relation.Name.Schema, ID: relation.ID}.key(KindGrant))
		for _, comment := range s.listComments(relation) {
			keys = append(keys, comment.Key())
		}
	}
	return s.Without(keys...)
}

// indexIdentities returns the identities of the schemas and relations by ID.
func (s *Snapshot) indexIdentities() map[uint64]Identity {
	byID := make(map[uint64]Identity, s.Len())
	for _, kind := range []ObjectKind{KindSchema, KindRelation} {
		for object := range scanKind[Object](s, kind) {
			byID[object.identity().ID] = object.identity()
		}
	}
	return byID
}

// FindMergeConflict checks a snapshot that was merged from two valid ones, theirs and ours. It returns the key
// of an object whose schema or target is missing, of a view whose relations are not those that it was defined on,
// or of a relation name that is used twice.
func FindMergeConflict(merged, theirs, ours *Snapshot) (_ ObjectKey, found bool) {
	identities := merged.indexIdentities()
	var theirIdentities, ourIdentities map[uint64]Identity
	indexNames := map[Name]bool{}
	for object := range merged.All() {
		key := object.Key()
		if merged.isOrphan(key, identities) {
			return key, true
		}
		switch object := object.(type) {
		case *Table:
			for _, index := range object.IndexNames() {
				name := Name{object.Schema, index}
				if indexNames[name] || merged.Relation(name) != nil {
					return relationKey(name), true
				}
				indexNames[name] = true
			}
		case *View:
			// A view that both sides share is valid: any alteration that affects it would have replaced it.
			if theirs.Get(key) == ours.Get(key) {
				continue
			}
			if theirIdentities == nil {
				theirIdentities, ourIdentities = theirs.indexIdentities(), ours.indexIdentities()
			}
			definedOn := theirIdentities
			if ours.Get(key) == object {
				definedOn = ourIdentities
			}
			if slices.ContainsFunc(object.Uses, func(id uint64) bool { return identities[id] != definedOn[id] }) {
				return key, true
			}
		}
	}
	if view := merged.findInvalidView(); view != nil {
		return view.Key(), true
	}
	return ObjectKey{}, false
}

// isOrphan reports whether the schema, parent or column that key refers to is missing. identities is s.indexIdentities().
func (s *Snapshot) isOrphan(key ObjectKey, identities map[uint64]Identity) bool {
	if key.Kind == KindRelation {
		return !s.hasSchema(key.Schema)
	}
	parent, exists := identities[key.ParentID]
	if key.ParentID != 0 && !exists {
		return true
	}
	return key.Kind == KindComment && key.Name != "" && !hasColumn(s.Get(relationKey(parent.Name)), key.Name)
}
