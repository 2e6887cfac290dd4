# build, run and test need only Go, make and gcc/g++. ARGS goes to the program that a target runs.

PYTHON ?= python3
# go-nvml declares calls that NVIDIA has deprecated.
export CGO_CFLAGS ?= -O2 -g -Wno-deprecated-declarations

.PHONY: build run test test-python test-console test-go test-bench build-soak soak lint lint-go lint-scripts bench dist gpu-pack gpu-answers clean FORCE

build:
	go build -o bin/gsqld ./cmd/gsqld

run: build
	bin/gsqld --sample $(ARGS)

test: test-python test-console test-go test-bench

# Go would cache the tests that build a server of their own, blind to changes in that server.
test-go:
	go test -count=1 -timeout 30m ./...

test-bench:
	go -C bench test -timeout 30m ./...

# With CI set, a missing tool fails instead of skipping.
test-python: build
	@if [ -n "$$CI" ] || $(PYTHON) -c 'import pandas, psycopg, pyarrow, pytest' 2>/dev/null; then \
	  $(PYTHON) -m pytest client/python $(ARGS); \
	else \
	  echo "Skipping the Python tests. They need: $(PYTHON) -m pip install pytest './client/python[binary]'"; \
	fi

test-console: build
	@if [ -n "$$CI" ] || [ -d web/console/node_modules ]; then \
	  npm --prefix web/console test; \
	else \
	  echo "Skipping the console's tests. They need Chromium, and: npm --prefix web/console ci"; \
	fi

# The soak leaves C and third-party Go unoptimised, which takes a third off its build.
build-soak soak: CGO_CFLAGS += -O0
RACE := -race -gcflags='all=-N -l -dwarf=false' -gcflags=std=-dwarf=false -gcflags=./...=-dwarf=false

build-soak:
	go test $(RACE) -c -o /dev/null ./cmd/gsqld

soak:
	go test $(RACE) -count=1 ./cmd/gsqld -run '^TestSoak$$' -soak 1m

lint: lint-go lint-scripts

# golangci-lint's cache holds absolute paths, so another checkout's entries give false reports.
lint-go: export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.tools/lint-cache
lint-go:
	go vet ./...
	go -C bench vet ./...
	GOWORK=$(CURDIR)/.ci/lint.work golangci-lint run ./... ./bench/...

lint-scripts:
	ruff check .
	ruff format --check .
	mypy
	npm --prefix web/console run lint
	npm --prefix test/clients/node run lint

bench: build
	go -C bench build -o ../bin/bench .
	bin/bench $(ARGS)

# The release archive and the Python wheel.
dist:
	PYTHON=$(PYTHON) scripts/dist.sh

# What scripts/gpu-check.sh needs on a host that has a GPU but no Go.
PACKED := gsqld bench sqltest.test gpu.test client.test server.test random.test
SMALL := -buildvcs=false -ldflags='-s -w'

gpu-pack: $(PACKED:%=dist/gpu/%.xz) dist/gpu/psycopg.tar.xz
	@du -ch $^

# PostgreSQL's answers to 2,000 random queries, for a GPU host that has no PostgreSQL.
gpu-answers: dist/build/random.test
	@mkdir -p dist/gpu
	for seed in $$(seq 301 320); do $< -test.run TestRecording -seed $$seed -queries 100 -record dist/gpu/answers-$$seed.gz || exit; done

dist/gpu/psycopg.tar.xz: scripts/pack-psycopg.sh
	@mkdir -p $(@D)
	$< $(PYTHON) >$@.part && mv $@.part $@

dist/build/gsqld: FORCE
	go build $(SMALL) -o $@ ./cmd/gsqld

dist/build/bench: FORCE
	go -C bench build $(SMALL) -o ../$@ .

dist/build/sqltest.test: FORCE
	go test -c $(SMALL) -o $@ ./test/sql

dist/build/gpu.test: FORCE
	go test -c $(SMALL) -o $@ ./exec/gpu

dist/build/client.test: FORCE
	go test -c $(SMALL) -o $@ ./client

dist/build/server.test: FORCE
	go test -c $(SMALL) -o $@ ./cmd/gsqld

dist/build/random.test: FORCE
	go test -c $(SMALL) -o $@ ./test/sql/random

# Go touches a binary that it did not change, so a checksum decides what to compress again.
dist/gpu/%.xz: dist/build/%
	@mkdir -p $(@D)
	@test -f $@ && sha256sum --check --status $<.sha256 || { xz --x86 --lzma2=preset=2 -T0 <$< >$@.part && mv $@.part $@ && sha256sum $< >$<.sha256; }

clean:
	rm -rf bin dist
