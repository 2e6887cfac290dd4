// Package auth implements authentication and authorization: passwords, logins and privileges.
//
// Roles and ACLs are values of package catalog/rbac, read from a snapshot. An Authenticator
// turns a login into a Credential. A statement lists its Requirements, and Checker.Check evaluates them
// against one snapshot before the statement runs.
package auth
