package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsqld/gsqld/pgwire"
	"github.com/gsqld/gsqld/session"
)

// setPassword sets the bootstrap superuser's password to the first line of the file at path, ignoring a byte
// order mark.
func setPassword(ctx context.Context, db *session.Database, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
	switch password := strings.TrimSuffix(line, "\r"); {
	case password == "":
		return fmt.Errorf("the first line of %s is empty", path)
	case strings.ContainsRune(password, 0):
		return fmt.Errorf("%s holds a NUL byte: save it as UTF-8", path)
	default:
		return db.SetPassword(context.WithoutCancel(ctx), password)
	}
}

// checkImportDir rejects an --import-dir that contains the data directory, the password file or the TLS key,
// which SQL could then read and overwrite.
func checkImportDir(o options) error {
	for _, private := range []struct{ flagName, path string }{{"data", o.Data}, {"password-file", o.PasswordFile}, {"tls-key", o.TLSKey}} {
		if o.ImportDir != "" && private.path != "" && containsPath(o.ImportDir, private.path) {
			return fmt.Errorf("--import-dir %s contains --%s %s, which SQL could then read and overwrite: keep the two apart",
				o.ImportDir, private.flagName, private.path)
		}
	}
	return nil
}

// containsPath reports whether path, which need not exist yet, resolves to dir or to a path under it.
func containsPath(dir, path string) bool {
	inner, err := filepath.Rel(resolvePath(dir), resolvePath(path))
	return err == nil && filepath.IsLocal(inner)
}

// resolvePath makes a path absolute, and follows the symbolic links in the part of it that exists.
func resolvePath(path string) string {
	if workDir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = workDir + "/" + path // Cleaning it would misread a .. after a link.
	}
	target, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(resolvePath(parent), filepath.Base(path))
	}
	return target
}

// listen listens on hostPort, the value of --flagName. A non-loopback address requires hasPassword.
func listen(flagName, hostPort string, hasPassword bool) (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flagName, err)
	}
	if !address.IP.IsLoopback() && !hasPassword {
		return nil, newNoPasswordError(fmt.Sprintf("--%s %s is not a loopback address", flagName, address))
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flagName, err)
	}
	return listener, nil
}

func newNoPasswordError(reason string) error {
	return fmt.Errorf("%s, and role %s has no password: give it one with --password-file", reason, session.BootstrapSuperuser)
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

// configureTLS sets up the TLS of sqlServer, and returns the certificate for HTTP, or nil for plain text.
// Without --tls-cert, each listener beyond loopback uses the generated certificate.
func (s service) configureTLS(sqlServer *pgwire.Server, sqlListener, httpListener net.Listener) (*tls.Certificate, error) {
	certificate := s.certificate
	httpUsesTLS := !s.HTTPPlaintext && (certificate != nil || !isLoopback(httpListener))
	if certificate != nil {
		sqlServer.RequireTLS(certificate)
	} else if httpUsesTLS || !isLoopback(sqlListener) {
		var err error
		if certificate, err = loadGeneratedCertificate(s.options, time.Now(), s.log); err != nil {
			return nil, err
		}
		if !isLoopback(sqlListener) {
			sqlServer.OfferTLS(certificate)
			s.log.Warn("without --tls-cert, clients of --listen may decline TLS, and the network can then read their statements and results")
		}
	}
	if !httpUsesTLS {
		return nil, nil
	}
	return certificate, nil
}

// getLocalAddress returns where a client on this host reaches a listener.
func getLocalAddress(listener net.Listener) *net.TCPAddr {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return &address
}
