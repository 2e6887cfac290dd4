#!/usr/bin/env bash
# Writes a tar.xz for a host that has no psycopg or Dask and cannot install them: python/ has the pure
# Python packages of the given interpreter, and lib/ has this system's libpq with all it needs but glibc.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/python" "$work/lib"

# All of these work without their compiled parts.
packages=(psycopg dask distributed click cloudpickle fsspec jinja2 locket markupsafe msgpack partd
  sortedcontainers tblib tlz toolz tornado yaml zict)
"${1:-python3}" - "${packages[@]}" <<'PYTHON' | xargs -d '\n' cp -r --target-directory "$work/python"
import importlib.util, sys
for name in sys.argv[1:]:
    print(importlib.util.find_spec(name).submodule_search_locations[0])
PYTHON

libpq=$(gcc -print-file-name=libpq.so.5)
ldd "$libpq" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
  xargs cp --dereference --target-directory "$work/lib" "$libpq"
ln -s libpq.so.5 "$work/lib/libpq.so" # Outside ldconfig's directories, ctypes asks the linker for this name.

tar -cJ --exclude __pycache__ --exclude tests --exclude test --exclude '*.cpython-*.so' --exclude '*.abi3.so' \
  -C "$work" python lib
