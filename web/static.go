package web

import (
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
)

var (
	// static is built from console/ by `npm run build` there.
	//go:embed static
	static embed.FS
	//go:embed page.html
	page string
)

// pageContentSecurityPolicy allows the console's own files and the API. The nonce is for the editor, which
// adds a style element. Trusted Types prevent scripts from converting strings to markup.
const pageContentSecurityPolicy = baseContentSecurityPolicy + "; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self'; connect-src 'self'" +
	"; require-trusted-types-for 'script'; trusted-types 'none'"

func servePage(w http.ResponseWriter, _ *http.Request) {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(pageContentSecurityPolicy, nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, strings.Replace(page, "{nonce}", nonce, 1))
}

// serveStatic serves the embedded files with ETags, so that a browser caches and revalidates them.
func serveStatic() http.HandlerFunc {
	tags := map[string]string{}
	files, _ := fs.ReadDir(static, "static") // Reading what is embedded cannot fail.
	for _, file := range files {
		content, _ := static.ReadFile("static/" + file.Name())
		tags[file.Name()] = fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		name := chi.URLParam(r, "name")
		if tags[name] == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", tags[name])
		http.ServeFileFS(w, r, static, "static/"+name)
	}
}
