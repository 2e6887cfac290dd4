#!/usr/bin/env bash
# Builds the release archive and the Python wheel, in dist/ or the directory given. PYTHON needs pip.
set -euo pipefail
out=$(realpath -m "${1:-$(dirname "$0")/../dist}")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# copy_licenses DIR copies the licence and notice files that lie in, or above, each linked package.
copy_licenses() {
  local module root directory
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}	{{.Dir}}	{{$.Dir}}{{end}}{{end}}' ./cmd/gsqld |
    while IFS=$'\t' read -r module root directory; do
      for (( ; ${#directory} >= ${#root}; )); do
        find "$directory" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\|patents\)[^/]*' ! -name '*.go' \
          -exec install -D -m 644 -t "$1/$module${directory#"$root"}" {} +
        directory=${directory%/*}
      done
      [[ -d $1/$module ]] || { echo "$module has no licence file" >&2 && exit 1; }
    done
  install -D -m 644 web/static/licenses.txt "$1/console/licenses.txt"
  # Some distributions keep Go's licence elsewhere. The golang.org/x modules have the same one.
  install -D -m 644 "$1/golang.org/x/sys/LICENSE" "$1/go/LICENSE"
}

go build -trimpath -ldflags='-s -w' -o "$work/gsqld" ./cmd/gsqld
read -r _ version platform _ < <("$work/gsqld" version)
name=gsqld-$version-${platform/\//-}
install -D -t "$work/$name/bin" "$work/gsqld"
cp -r README.md LICENSE docs packaging/gsqld.service "$work/$name"
copy_licenses "$work/$name/licenses"
mkdir -p "$out"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$out/$name.tar.gz" "$name"

# setuptools builds in the source directory, and would pack whatever an earlier build left there.
mkdir "$work/python"
cp -r client/python/{gsql,pyproject.toml} LICENSE "$work/python"
python=${PYTHON:-python3} offline=()
if "$python" -c 'import setuptools; assert int(setuptools.__version__.split(".")[0]) >= 77' 2>/dev/null; then
  offline=(--no-build-isolation)
fi
"$python" -m pip wheel --quiet --no-deps "${offline[@]}" --wheel-dir "$out" "$work/python"

cd "$out"
sha256sum "$name.tar.gz" "gsql-$version-py3-none-any.whl" | tee SHA256SUMS
