package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"

	"github.com/gsqld/gsqld/internal/sqlerr"
)

const (
	iterations = 4096
	// maxIterations bounds the work of checking a password against a verifier that a client made.
	maxIterations = 1_000_000
	saltBytes     = 16
)

// Verifier is a password hash in PostgreSQL's format:
// SCRAM-SHA-256$iterations:salt$stored key:server key.
type Verifier string

var (
	verifierPattern = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+)$`)
	md5Pattern      = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// NewVerifier hashes password, unless it is already a verifier, as sent by psql's \password.
func NewVerifier(password string) (Verifier, error) {
	if credentials, valid := Verifier(password).parseCredentials(); valid {
		if credentials.Iters > maxIterations {
			return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "a password can be hashed at most %d times", maxIterations)
		}
		return Verifier(password), nil
	}
	if md5Pattern.MatchString(password) {
		return "", sqlerr.Unsupported("a password that is hashed with MD5").WithHint("Give the password itself, or its SCRAM-SHA-256 verifier.")
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt)
	credentials, err := deriveCredentials(password, scram.KeyFactors{Salt: string(salt), Iters: iterations})
	return formatVerifier(credentials), err
}

// NewMockVerifier returns a verifier that matches no password, with a salt derived from secret and name.
// Authenticating against it does not reveal that the role does not exist.
func NewMockVerifier(secret, name string) Verifier {
	hash := hmac.New(sha256.New, []byte(secret))
	hash.Write([]byte(name))
	key := make([]byte, sha256.Size)
	_, _ = rand.Read(key)
	factors := scram.KeyFactors{Salt: string(hash.Sum(nil)[:saltBytes]), Iters: iterations}
	return formatVerifier(scram.StoredCredentials{KeyFactors: factors, StoredKey: key, ServerKey: key})
}

func deriveCredentials(password string, factors scram.KeyFactors) (scram.StoredCredentials, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // PostgreSQL's clients use a password as it is, if it cannot be normalised.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return scram.StoredCredentials{}, err
		}
	}
	return client.GetStoredCredentialsWithError(factors)
}

func formatVerifier(c scram.StoredCredentials) Verifier {
	text := base64.StdEncoding.EncodeToString
	return Verifier(fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", c.Iters, text([]byte(c.Salt)), text(c.StoredKey), text(c.ServerKey)))
}

func (v Verifier) parseCredentials() (c scram.StoredCredentials, valid bool) {
	match := verifierPattern.FindStringSubmatch(string(v))
	if match == nil {
		return c, false
	}
	var parts [3][]byte
	for i := range parts {
		var err error
		if parts[i], err = base64.StdEncoding.DecodeString(match[2+i]); err != nil {
			return c, false
		}
	}
	c.Iters, _ = strconv.Atoi(match[1]) // A number out of range is read as the largest.
	c.Salt, c.StoredKey, c.ServerKey = string(parts[0]), parts[1], parts[2]
	return c, c.Iters > 0 && len(c.StoredKey) == sha256.Size && len(c.ServerKey) == sha256.Size
}

// Matches reports whether v is a hash of password.
func (v Verifier) Matches(password string) bool {
	stored, valid := v.parseCredentials()
	if !valid {
		return false
	}
	given, err := deriveCredentials(password, stored.KeyFactors)
	return err == nil && hmac.Equal(given.StoredKey, stored.StoredKey)
}

// NewConversation starts the server's side of a SCRAM exchange. The binding is zero without TLS.
func (v Verifier) NewConversation(binding scram.ChannelBinding) (*scram.ServerConversation, error) {
	stored, valid := v.parseCredentials()
	if !valid {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "the stored password cannot be read")
	}
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return stored, nil })
	if err != nil {
		return nil, err
	}
	return server.NewConversationWithChannelBinding(binding), nil
}
