package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsqld/gsqld/auth"
	"github.com/gsqld/gsqld/internal/sqlerr"
	"github.com/gsqld/gsqld/session"
)

const (
	tokenLifetime = 12 * time.Hour
	// maxTokensPerRole limits a role's tokens. A further login evicts the oldest.
	maxTokensPerRole = 256
)

var errTokenExpired = sqlerr.New(sqlerr.InvalidAuthorization, "the login has ended").WithHint("Log in again.")

// tokenStore holds the bearer tokens issued after a password check. Cookies are not used, because a browser
// would also send them to every other port of the host.
type tokenStore struct {
	mutex  sync.Mutex
	byHash map[[sha256.Size]byte]tokenEntry
}

type tokenEntry struct {
	credential auth.Credential
	hash       [sha256.Size]byte
	expires    time.Time
}

func newTokenStore() *tokenStore { return &tokenStore{byHash: map[[sha256.Size]byte]tokenEntry{}} }

func (l *tokenStore) add(credential auth.Credential) (token string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := time.Now()
	maps.DeleteFunc(l.byHash, func(_ [sha256.Size]byte, old tokenEntry) bool { return now.After(old.expires) })
	sameRole := slices.DeleteFunc(slices.Collect(maps.Values(l.byHash)), func(old tokenEntry) bool {
		return old.credential.Role() != credential.Role()
	})
	if len(sameRole) >= maxTokensPerRole {
		delete(l.byHash, slices.MinFunc(sameRole, func(a, b tokenEntry) int { return a.expires.Compare(b.expires) }).hash)
	}
	token = rand.Text()
	hash := sha256.Sum256([]byte(token))
	l.byHash[hash] = tokenEntry{credential, hash, now.Add(tokenLifetime)}
	return token
}

func (l *tokenStore) find(token string) (auth.Credential, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	found := l.byHash[sha256.Sum256([]byte(token))]
	if time.Now().After(found.expires) {
		return auth.Credential{}, errTokenExpired
	}
	return found.credential, nil
}

func (l *tokenStore) remove(token string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.byHash, sha256.Sum256([]byte(token)))
}

func getBearerToken(r *http.Request) (string, bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

type credentialKey struct{}

// RequireLogin is middleware that rejects unauthenticated requests.
func (s *Server) RequireLogin(next http.Handler) http.Handler {
	return adaptHandler(func(w http.ResponseWriter, r *http.Request) error {
		credential, err := s.authenticateRequest(r)
		if err == nil {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), credentialKey{}, credential)))
		}
		return err
	})
}

func getCredential(r *http.Request) auth.Credential {
	return r.Context().Value(credentialKey{}).(auth.Credential)
}

func (s *Server) authenticateRequest(r *http.Request) (auth.Credential, error) {
	token, isBearer := getBearerToken(r)
	if !isBearer {
		role, password, _ := r.BasicAuth()
		return s.checkPassword(r, role, password)
	}
	credential, err := s.tokens.find(token)
	if err == nil {
		_, err = s.db.Authenticator().Validate(credential)
	}
	return credential, err
}

func (s *Server) checkPassword(r *http.Request, role, password string) (auth.Credential, error) {
	return s.db.Authenticator().LoginWithPassword(cmp.Or(role, session.BootstrapSuperuser), password, s.getPeer(r))
}

func (s *Server) handleLogin(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Role, Password string }
	if err := s.readJSON(w, r, &request); err != nil {
		return err
	}
	credential, err := s.checkPassword(r, request.Role, request.Password)
	if err == nil {
		writeJSON(w, http.StatusOK, map[string]string{"token": s.tokens.add(credential)})
	}
	return err
}

func (s *Server) handleLogout(w http.ResponseWriter, r *http.Request) {
	token, _ := getBearerToken(r)
	s.tokens.remove(token)
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) handleSession(w http.ResponseWriter, r *http.Request) {
	engine, gpuUnavailableReason := s.config.Engine, s.config.GPUUnavailable
	if failure := s.db.Monitor().CollectMetrics().GPUFailure; failure != nil {
		engine, gpuUnavailableReason = "CPU", "the GPU has failed: "+failure.Error()
	}
	writeJSON(w, http.StatusOK, struct {
		Role           string `json:"role"`
		Engine         string `json:"engine"`
		GPUUnavailable string `json:"gpu_unavailable,omitempty"`
		UploadBytes    int64  `json:"upload_limit_bytes"`
	}{getCredential(r).Role(), engine, gpuUnavailableReason, s.uploads.limit})
}
