GOLANGCI_LINT_VERSION := 2.15.0
GOLANGCI_LINT ?= $(shell go env GOPATH)/bin/golangci-lint

# Tests and the shipped binary are built alike, so they share one build cache.
export CGO_ENABLED := 0

.PHONY: build generate lint lint-go lint-js

build:
	go build -o bin/reprobox ./cmd/reprobox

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
