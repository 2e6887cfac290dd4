#!/usr/bin/env bash
# Installs the server and the clients in each of the five ways, in a temporary directory, and has each do
# the main job: load a file, query it, and read the result from shared memory. It checks what is
# committed, and needs git, Go, make, gcc/g++, and a PYTHON with setuptools, Dask and the client's
# other requirements, so that pip downloads nothing.
set -euo pipefail
url=file://$(realpath "$(dirname "$0")/..")
python=${PYTHON:-python3}
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; wait; rm -rf "$work"' EXIT
cd "$work"

query='SELECT sum(amount)::bigint FROM sales WHERE amount > 1'
printf 'city,amount\nOslo,1\nLima,20\nPune,22\n' >sales.csv

# serve BINARY replaces the running server with one that has the table sales, at $address.
serve() {
  [[ -z $server ]] || { kill "$server" && wait "$server"; }
  "$1" version
  "$1" doctor --device none
  : >server.log
  "$1" --data "$(mktemp -d -p .)" --listen 127.0.0.1:0 --http 127.0.0.1:0 >server.log &
  server=$!
  until address=$(sed -n 's/^connect: psql -h \(\S*\) -p \([0-9]*\) .*/\1:\2/p' server.log) && [[ $address ]]; do
    kill -0 "$server"
    sleep 0.1
  done
  "$1" load sales.csv --url "postgres://gsql@$address/gsql"
}

# expect WAY COMMAND... runs a client, which is given the server's URL and the query.
expect() {
  local answer
  answer=$("${@:2}" "postgres://gsql@$address/gsql" "$query")
  [[ $answer == 42 ]] || { echo "FAILED: $1 gave '$answer'" >&2 && exit 1; }
  echo "ok: $1"
}

# pip_install DIRECTORY REQUIREMENT installs gsql in a new environment.
pip_install() {
  "$python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-index --no-build-isolation "$2"
  [[ -f $(echo "$1"/lib/python*/site-packages/gsql/kernels.ptx) ]]
}

cat >job.py <<'PYTHON'
import sys, gsql, numpy
print(numpy.asarray(gsql.connect(sys.argv[1]).select_ipc_host(sys.argv[2])[0])[0])
PYTHON

cat >job_dask.py <<'PYTHON'
import sys, gsql.dask
context = gsql.dask.Context([sys.argv[1]])
context.create_table("sales", {"amount": [1, 20, 22]}, shard_by="amount")
print(context.sql(sys.argv[2]).compute().iloc[0, 0])
PYTHON

mkdir program
cat >program/main.go <<'GO'
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/gsqld/gsqld/client"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	c := must(client.Connect(context.Background(), os.Args[1]))
	result := must(c.Select(context.Background(), os.Args[2], client.ByDescriptor))
	fmt.Println(must(result.Record()).Column(0).ValueStr(0))
}
GO

git clone --quiet "$url" source
make -C source --silent build
serve source/bin/gsqld
pip_install from-git "gsql @ git+$url#subdirectory=client/python"
expect 'a build from git, with pip from git' from-git/bin/python job.py

PYTHON=$python source/scripts/dist.sh dist
(cd dist && sha256sum --check --quiet SHA256SUMS)
tar -xzf dist/gsqld-*.tar.gz
serve gsqld-*/bin/gsqld
pip_install from-wheel "$(echo dist/*.whl)[dask]"
expect 'the archive, with the wheel' from-wheel/bin/python job.py
expect "the archive, with the wheel's gsql.dask" from-wheel/bin/python job_dask.py

go -C program mod init program
go -C program mod edit -replace github.com/gsqld/gsqld=../source
cp source/go.sum program
go -C program build -mod=mod
expect 'the archive, with a Go program' program/program
