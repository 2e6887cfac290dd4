package auth

import (
	"crypto/rand"
	"net/netip"

	"github.com/gsqld/gsqld/catalog/rbac"
	"github.com/gsqld/gsqld/internal/sqlerr"
)

// Credential is proof of a successful login. It is valid until the role's password changes.
type Credential struct {
	roleID   uint32
	roleName string
	verifier Verifier
	address  netip.AddrPort
	// isInternal is set for the server's own sessions, which do not log in.
	isInternal bool
}

// Role returns the name under which the client logged in.
func (c Credential) Role() string { return c.roleName }

// Address returns the client's address, which is invalid if the connection is not over IP.
func (c Credential) Address() netip.AddrPort { return c.address }

// Trusted reports whether the client logged in without a password.
func (c Credential) Trusted() bool { return c.verifier == "" }

// Authenticator issues and validates credentials. It is safe for concurrent use.
type Authenticator struct {
	database      string
	latestCatalog func() Catalog
	onReject      func(Credential, error)
	// mockSecret makes the salts of nonexistent roles unpredictable.
	mockSecret string
	throttle   Throttle
}

// NewAuthenticator returns the authenticator of the named database. latestCatalog returns the latest committed
// roles and ACLs, and onReject is called for each rejected login.
func NewAuthenticator(database string, latestCatalog func() Catalog, onReject func(Credential, error)) *Authenticator {
	return &Authenticator{database: database, latestCatalog: latestCatalog, onReject: onReject, mockSecret: rand.Text()}
}

// Login authenticates a client. If a password is needed, verify runs the exchange and reports whether the client
// knows the password behind the verifier. An error from verify is returned unchanged.
//
// While BootstrapSuperuser has no password, a trusted peer on loopback needs none for a role that has none.
func (a *Authenticator) Login(name string, peer Peer, verify func(Verifier) (bool, error)) (Credential, error) {
	roles := a.latestCatalog().Roles()
	role := roles.ByName(name)
	credential := Credential{roleName: name, address: peer.Address}
	reject := func(reason error) (Credential, error) {
		a.onReject(credential, reason)
		return Credential{}, reason
	}
	if role != nil {
		credential.roleID, credential.verifier = role.ID, Verifier(role.Verifier)
	}
	if credential.verifier == "" && peer.IsLoopback() && !requiresPasswords(roles) {
		if err := peer.CheckTrusted(); err != nil {
			return reject(newUntrustedPeerError(err))
		}
		if role == nil {
			return reject(NewUndefinedRoleError(sqlerr.InvalidAuthorization, name))
		}
		return credential, nil
	}
	verifier := credential.verifier
	if verifier == "" {
		verifier = NewMockVerifier(a.mockSecret, name)
	}
	verified, err := verify(verifier)
	switch {
	case err != nil:
		return Credential{}, err
	case !a.throttle.Wait(name, peer.Address.Addr(), verified):
		return reject(sqlerr.New(sqlerr.TooManyConnections, `too many failed logins for user "%s"`, name).WithHint("Try again in a few seconds."))
	case !verified:
		return reject(sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, name))
	default:
		return credential, nil
	}
}

// LoginWithPassword is Login for a client that sends a cleartext password, or "" if it has none.
func (a *Authenticator) LoginWithPassword(name, password string, peer Peer) (Credential, error) {
	return a.Login(name, peer, func(verifier Verifier) (bool, error) {
		if password == "" { // A browser's first request has no password, so this is not logged as a rejection.
			return false, sqlerr.New(sqlerr.InvalidPassword, `role "%s" needs a password`, name)
		}
		return verifier.Matches(password), nil
	})
}

// NewInternalCredential returns a credential for one of the server's own sessions, without authentication.
func (a *Authenticator) NewInternalCredential(name string) (Credential, error) {
	role := a.latestCatalog().Roles().ByName(name)
	if role == nil {
		return Credential{}, NewUndefinedRoleError(sqlerr.InvalidAuthorization, name)
	}
	return Credential{roleID: role.ID, roleName: name, isInternal: true}, nil
}

// Validate returns the credential's role if the credential is still valid and the role may connect.
func (a *Authenticator) Validate(c Credential) (*rbac.Role, error) {
	catalog := a.latestCatalog()
	switch role := catalog.Roles().ByID(c.roleID); {
	case role == nil, !c.isInternal && (Verifier(role.Verifier) != c.verifier || c.Trusted() && requiresPasswords(catalog.Roles())):
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `the login of role "%s" is no longer valid`, c.roleName)
	case !role.Login:
		return nil, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" is not permitted to log in`, role.Name)
	case !hasPrivilege(catalog, role.ID, Object{}, rbac.Connect):
		return nil, newPrivilegeError(`permission denied for database "%s"`, a.database).WithDetail("User does not have CONNECT privilege.")
	default:
		return role, nil
	}
}

// RequiresPasswords reports whether BootstrapSuperuser has a password, which disables trust authentication.
func (a *Authenticator) RequiresPasswords() bool { return requiresPasswords(a.latestCatalog().Roles()) }

func requiresPasswords(roles *rbac.Roles) bool {
	return roles.ByID(rbac.BootstrapSuperuser).Verifier != ""
}

// newUntrustedPeerError has the remedy in its message, because many drivers do not show a hint.
func newUntrustedPeerError(cause error) error {
	return sqlerr.New(sqlerr.InvalidAuthorization, "only the server's OS user and root may log in without a password (%v): "+
		"set one with ALTER ROLE ... PASSWORD as one of them, or with gsqld --password-file", cause)
}
