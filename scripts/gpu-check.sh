#!/usr/bin/env bash
# Checks gsqld on a real GPU, from the binaries that `make gpu-pack` wrote. Needs no Go.
set -uo pipefail

usage() {
  cat >&2 <<'USAGE'
usage: scripts/gpu-check.sh [OPTION...] STEP... [bench [ARGUMENT...]]

  tests      the SQL tests, the GPU engine's own and the Go client's
  memcheck   the first two under compute-sanitizer
  soak       64 connections of mixed work, after which nothing may have leaked
  random     the random queries that `make gpu-answers` recorded
  python     the Python client's tests, then its benchmark; needs python3 with pytest, pandas,
             pyarrow, psutil, CuPy, PyTorch, JAX and Numba
  bench      a suite against DuckDB under gsql.engine = gpu; takes the rest of the line

  --logs DIR          where each step writes STEP.log (default: dist/logs)
  --scripts PATTERN   replay only the SQL scripts whose names match
  --soak TIME         how long the soak lasts (default: 3m)
USAGE
  exit 2
}

root=$(cd "$(dirname "$0")/.." && pwd)
logs=$root/dist/logs
scripts=('^a' '^[bc]' '^[d-f]' '^[g-k]' '^l' '^[m-r]' '^s' '^[^a-s]')
soak=3m
steps=()
while (($#)); do
  case $1 in
    --logs) logs=${2:?--logs needs a directory} && shift 2 ;;
    --scripts) scripts=("${2:?--scripts needs a pattern}") && shift 2 ;;
    --soak) soak=${2:?--soak needs a time} && shift 2 ;;
    tests | memcheck | soak | random | python) steps+=("$1") && shift ;;
    bench) steps+=("$1") && shift && break ;;
    *) usage ;;
  esac
done
((${#steps[@]})) || usage
bench_arguments=("$@")

mkdir -p "$logs" && work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT

unpack() {
  local name
  for name; do
    [[ -x $work/$name ]] || { xz -d -T0 <"$root/dist/gpu/$name.xz" >"$work/$name" && chmod +x "$work/$name"; } || return
  done
}

# on_gpu NAME COMMAND... runs Go tests, and fails if they found no GPU or none of them ran.
on_gpu() {
  local output=$work/$1.output status=0
  shift
  "$@" >"$output" 2>&1 || status=1
  if grep -q -e 'GPU: false' -e '--- SKIP: [^ ]*GPU' "$output" || ! grep -q -e '--- [A-Z]*: ' "$output"; then
    echo "the tests did not run on a GPU" >>"$output"
    status=1
  fi
  flock "$work" cat "$output"
  return $status
}

# start NAME COMMAND... is on_gpu in the background, and all_pass waits for those.
started=()
start() {
  on_gpu "$@" &
  started+=($!)
}

all_pass() {
  local job status=0
  for job in "${started[@]}"; do wait "$job" || status=1; done
  return $status
}

# start_tests [WRAPPER...] starts the SQL scripts and the GPU subtest of each of the engine's tests.
# They take several processes, because one compiles on eight cores at most.
start_tests() {
  local names
  for names in "${scripts[@]}"; do
    start "sql${#started[@]}" "$@" "$work/sqltest.test" -test.v -test.run "^TestGPU\$/($names)"
  done
  for names in '[A-C]' '[D-K]' '[^A-K]'; do
    start "engine${#started[@]}" "$@" "$work/gpu.test" -test.v -test.run "^Test$names/^GPU\$" -test.skip ATrap
  done
}

step_tests() (
  unpack gsqld sqltest.test gpu.test client.test || exit
  start_tests
  start trap "$work/gpu.test" -test.v -test.run ATrap
  GSQL_BINARY=$work/gsqld start client "$work/client.test" -test.v -test.timeout 3m
  all_pass
)

step_memcheck() (
  unpack sqltest.test gpu.test || exit
  start_tests compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1
  all_pass
)

step_soak() { unpack server.test && on_gpu soak "$work/server.test" -test.v -test.run '^TestSoak$' -soak "$soak"; }

step_random() (
  unpack random.test || exit
  for answers in "$root"/dist/gpu/answers-*.gz; do
    while (($(jobs -pr | wc -l) >= $(nproc) / 2 + 1)); do sleep 0.2; done
    start "${answers##*/}" "$work/random.test" -test.v -test.run '^TestGPU$' -test.timeout 0 -replay "$answers"
  done
  all_pass
)

step_python() (
  unpack gsqld bench && tar -xJf "$root/dist/gpu/psycopg.tar.xz" -C "$work" && cd "$root/client/python" || exit
  "$work/bench" --generate-only --sf 0.01 --dir "$work/tpch" || exit
  export GSQL_BINARY=$work/gsqld GSQL_TPCH=$work/tpch PYTHONUNBUFFERED=1 PYTHONPATH=$PWD:$work/python${PYTHONPATH:+:$PYTHONPATH}
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$work/lib
  status=0
  python3 -m pytest --tb=short --durations=5 | tee "$work/output" || status=1
  if grep -q '^SKIPPED' "$work/output"; then
    echo "some tests did not run: the GPU or a library is missing"
    status=1
  fi
  python3 tests/benchmark.py || status=1
  exit $status
)

step_bench() {
  unpack gsqld bench || return
  "$work/bench" --gsqld "$work/gsqld" --engine gpu --explain "$logs/explain.log" "${bench_arguments[@]}"
}

failed=0
for step in "${steps[@]}"; do
  SECONDS=0 verdict=passed
  "step_$step" >"$logs/$step.log" 2>&1 || verdict=FAILED failed=1
  grep -v -e '^=== ' -e '--- PASS' "$logs/$step.log" | tail -n 40 | cut -c 1-200
  echo "== $step $verdict in $SECONDS s; see $logs/$step.log"
done
exit $failed
