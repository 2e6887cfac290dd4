package rbac

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Privileges is a bit set of privileges. The bits are stored.
type Privileges uint16

// The privileges. References and Trigger can be granted, though nothing needs them.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Usage
	Create
	Temporary
	Connect
)

// privilegeNames and privilegeLetters are in the order of the bits. They never change.
var privilegeNames = []string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "USAGE", "CREATE", "TEMPORARY", "CONNECT",
}

const privilegeLetters = "arwdDxtUCTc"

// ParsePrivilege returns the privilege with the case-insensitive name, or 0.
func ParsePrivilege(name string) Privileges {
	if name = strings.ToUpper(name); name == "TEMP" {
		return Temporary
	}
	if i := slices.Index(privilegeNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Names returns the privileges as SQL writes them.
func (p Privileges) Names() (names []string) {
	for i, name := range privilegeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Kind is a kind of object that has an ACL.
type Kind struct {
	// All are the privileges that apply to it.
	All Privileges
	// public are those that Public has by default.
	public Privileges
	// readAllData and writeAllData are implied by the roles ReadAllData and WriteAllData.
	readAllData, writeAllData Privileges
}

// The kinds. They never change.
var (
	Relation     = Kind{All: Usage - 1, readAllData: Select, writeAllData: Insert | Update | Delete}
	Schema       = Kind{All: Usage | Create, readAllData: Usage, writeAllData: Usage}
	PublicSchema = Kind{All: Usage | Create, readAllData: Usage, writeAllData: Usage, public: Usage}
	Database     = Kind{All: Create | Temporary | Connect, public: Temporary | Connect}
)

// ACL is an object's owner and access control list.
type ACL struct {
	Kind  Kind
	Owner uint32
	// Grants is by role. It is nil until the first GRANT or REVOKE.
	Grants map[uint32]Privileges
}

// EffectiveGrants returns a copy of Grants, or the default privileges if it is nil.
func (a ACL) EffectiveGrants() map[uint32]Privileges {
	if a.Grants != nil {
		return maps.Clone(a.Grants)
	}
	grants := map[uint32]Privileges{a.Owner: a.Kind.All}
	if a.Kind.public != 0 {
		grants[Public] = a.Kind.public
	}
	return grants
}

// EffectivePrivileges returns the privileges that role has, directly or by membership.
func (a ACL) EffectivePrivileges(roles *Roles, role uint32) (held Privileges) {
	if roles.IsSuperuser(role) {
		return a.Kind.All
	}
	grants := a.EffectiveGrants()
	grants[ReadAllData] |= a.Kind.readAllData
	grants[WriteAllData] |= a.Kind.writeAllData
	for grantee, privileges := range grants {
		if roles.HasPrivilegesOf(role, grantee) {
			held |= privileges
		}
	}
	return held
}

// WithGrant returns a copy in which grantee loses the privileges in revoked and then gains those in granted.
func (a ACL) WithGrant(grantee uint32, granted, revoked Privileges) ACL {
	a.Grants = a.EffectiveGrants()
	if a.Grants[grantee] = a.Grants[grantee]&^revoked | granted; a.Grants[grantee] == 0 {
		delete(a.Grants, grantee)
	}
	return a
}

// WithOwner returns a copy in which owner replaces the previous owner and receives its privileges.
func (a ACL) WithOwner(owner uint32) ACL {
	if held := a.Grants[a.Owner]; held != 0 {
		a = a.WithGrant(a.Owner, 0, held).WithGrant(owner, held, 0)
	}
	a.Owner = owner
	return a
}

// FormatItems returns the grants in the text form of PostgreSQL's aclitem, or nil if Grants is.
func (a ACL) FormatItems(roles *Roles) []string {
	if a.Grants == nil {
		return nil
	}
	items := []string{}
	for _, grantee := range slices.Sorted(maps.Keys(a.Grants)) {
		var letters []byte
		for i := range privilegeLetters {
			if a.Grants[grantee]&(1<<i) != 0 {
				letters = append(letters, privilegeLetters[i])
			}
		}
		item := formatItemRole(roles, grantee) + "=" + string(letters) + "/" + formatItemRole(roles, a.Owner)
		if grantee == a.Owner {
			items = slices.Insert(items, 0, item)
		} else {
			items = append(items, item)
		}
	}
	return items
}

var unquotedName = regexp.MustCompile(`^\w+$`)

func formatItemRole(roles *Roles, id uint32) string {
	switch name := roles.NameOf(id); {
	case id == Public:
		return ""
	case unquotedName.MatchString(name):
		return name
	default:
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
}
