package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// The generated certificate and its key, in the data directory.
	generatedCertificateFile, generatedKeyFile = "server.crt", "server.key"
	// certificateLifetime is within the 825 days that Apple's TLS clients accept.
	certificateLifetime = 820 * 24 * time.Hour
	// certificateRenewalMargin is how long before its expiry a start-up replaces the generated certificate.
	certificateRenewalMargin = 90 * 24 * time.Hour
)

// loadCertificate returns the certificate of --tls-cert and --tls-key, or nil if neither is given.
func loadCertificate(o options) (*tls.Certificate, error) {
	if o.TLSCert == "" && o.TLSKey == "" {
		return nil, nil
	}
	if o.TLSCert == "" || o.TLSKey == "" {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	certificate, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert %s, --tls-key %s: %w", o.TLSCert, o.TLSKey, err)
	}
	return &certificate, nil
}

// loadGeneratedCertificate returns the self-signed certificate in the data directory. It is kept across
// restarts so that clients can pin it, and is generated if it is missing, unreadable or about to expire.
func loadGeneratedCertificate(o options, now time.Time, log *slog.Logger) (*tls.Certificate, error) {
	certificatePath, keyPath := filepath.Join(o.Data, generatedCertificateFile), filepath.Join(o.Data, generatedKeyFile)
	certificate, err := tls.LoadX509KeyPair(certificatePath, keyPath)
	if err == nil && now.Add(certificateRenewalMargin).Before(certificate.Leaf.NotAfter) {
		return &certificate, nil
	}
	certificatePEM, keyPEM, err := generateCertificate(listHostNames(o), now)
	if err == nil {
		err = errors.Join(os.WriteFile(keyPath, keyPEM, 0o600), os.WriteFile(certificatePath, certificatePEM, 0o600))
	}
	if err == nil {
		certificate, err = tls.X509KeyPair(certificatePEM, keyPEM)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot generate the TLS certificate %s: %w", certificatePath, err)
	}
	log.Info("generated a self-signed TLS certificate", "path", certificatePath, "expires", certificate.Leaf.NotAfter)
	return &certificate, nil
}

// listHostNames returns the DNS names and IP addresses by which a client may reach the server.
func listHostNames(o options) []string {
	hostName, _ := os.Hostname()
	sqlHost, _, _ := net.SplitHostPort(o.Listen)
	httpHost, _, _ := net.SplitHostPort(o.HTTP)
	names := []string{"localhost", "127.0.0.1", "::1", hostName, sqlHost, httpHost}
	addresses, _ := net.InterfaceAddrs() // A sandbox may not list them.
	for _, address := range addresses {
		if network, isIP := address.(*net.IPNet); isIP {
			names = append(names, network.IP.String())
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func generateCertificate(hostNames []string, now time.Time) (certificatePEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "gsqld " + rand.Text()}, NotBefore: now.Add(-24 * time.Hour), NotAfter: now.Add(certificateLifetime),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, BasicConstraintsValid: true,
	}
	for _, name := range hostNames {
		if address := net.ParseIP(name); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	certificateDER, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), errors.Join(certificateErr, keyErr)
}
