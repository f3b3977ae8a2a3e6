GOLANGCI_LINT_VERSION := 2.15.0
GOLANGCI_LINT ?= $(shell go env GOPATH)/bin/golangci-lint
GOTESTSUM := go run gotest.tools/gotestsum@v1.13.0
IMAGE ?= reprobox
# Arguments of go test, as in `make test TESTS="-run Compose ./e2e"`.
TESTS ?= ./...
# A release's tag. Without one the binary reports what Go knows of the build.
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
DIST_GOFLAGS ?= -trimpath

# Tests and the shipped binary are built alike, so they share one build cache.
export CGO_ENABLED := 0

.PHONY: build dist browser demo test test-quick test-race soak image pin generate lint lint-go lint-js

build:
	go build -ldflags "$(VERSION:%=-X main.buildVersion=%)" -o bin/reprobox ./cmd/reprobox

dist:
	GOFLAGS="$(DIST_GOFLAGS)" VERSION="$(VERSION)" .ci/dist.sh $(PLATFORMS)

browser:
	@images/host-browser.sh

demo: browser build
	bin/reprobox demo

# Skipped tests are listed at the end with their reasons. With CI=true they fail.
# Where Chromium's sandbox cannot start, as in a container, the tests do without: they run only their own pages.
test: export REPROBOX_SANDBOX ?= $(shell unshare --map-root-user true 2>/dev/null || echo off)
test: browser
	@if docker info >/dev/null 2>&1; then echo "Building the image for its tests"; images/build.sh --for-tests -t reprobox:test; fi
	@mkdir -p bin
	$(GOTESTSUM) --format standard-quiet --jsonfile bin/tests.json -- -count=1 -timeout 60m $(TESTS)
	@if [ "$(CI)" = true ] && grep -q '"Action":"skip",.*"Test":' bin/tests.json; then \
		echo "FAIL: no test may be skipped when CI=true" >&2; exit 1; fi

# The tests that need no browser. The race detector needs a C compiler.
# By default it sleeps for a second as each package's tests exit, which is longer than most of them run. Vet is part of lint.
test-quick: export CGO_ENABLED := 1
test-quick: export GORACE := atexit_sleep_ms=0
test-quick:
	go test -race -short -vet=off $$(go list ./... | grep -vE 'reprobox/(api|e2e|mcp|share)$$')

# The tests that run an appliance or a browser in their own process, with the race detector. It is slow.
test-race: export CGO_ENABLED := 1
test-race: browser
	go test -race -timeout 60m ./api ./mcp ./share ./appliance/internal/stage ./appliance/internal/page ./appliance/internal/browser

# Prints what a server holds as SOAK_RUNS runs (1,000) go by.
soak: browser
	go test -tags soak -count=1 -timeout 0 -v -run '^TestSoak$$' ./e2e

image:
	images/build.sh --build-arg VERSION=$(VERSION) -t $(IMAGE)

pin:
	images/pin.sh

generate:
	go generate ./...

lint: lint-go lint-js

lint-go:
	@$(GOLANGCI_LINT) version 2>/dev/null | grep -qF ' $(GOLANGCI_LINT_VERSION) ' || \
		GOBIN=$(dir $(GOLANGCI_LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
	$(GOLANGCI_LINT) run --allow-parallel-runners ./...

lint-js: .lint/node_modules/.package-lock.json
	.lint/node_modules/.bin/eslint --config .lint/eslint.config.js --max-warnings 0 .
	node .lint/typecheck.js

.lint/node_modules/.package-lock.json: .lint/package-lock.json
	npm ci --prefix .lint --ignore-scripts --no-audit --no-fund --loglevel error

.PHONY: bench stability

# PARTS chooses among apps, production, waits, cold, suite, mcp, questions, growth and container.
bench: browser build e2e/bench/node_modules/.package-lock.json
	node e2e/bench/bench.js $(PARTS)

stability: browser build e2e/bench/node_modules/.package-lock.json
	node e2e/bench/stability.js $(REPLAYS)

e2e/bench/node_modules/.package-lock.json: e2e/bench/package-lock.json
	npm ci --prefix e2e/bench --ignore-scripts --no-audit --no-fund --loglevel error
