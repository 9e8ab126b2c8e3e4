# The binary needs no C, and one setting for every target keeps one build cache.
export CGO_ENABLED := 0

PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X main.version=$(VERSION)

# Linters and peers are installed here, outside the product's go.mod.
TOOLS ?= $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH)

.PHONY: build install dist cross demo test lint e2e fuzz bench generate docs tools clean

# The binary embeds the rules already compiled, so a build first proves that they are those under policies/.
RULES := $(shell find policies -name '*.rego') internal/checker/rules/program.snapshot internal/catalog/rules.json
bin/snapshot-is-fresh: $(RULES) $(shell find policies -type d)
	go test -vet=off ./internal/checker/rules -run TestTheSnapshotIsFresh
	@mkdir -p bin && touch $@

build: bin/snapshot-is-fresh
	go build -ldflags '$(LDFLAGS)' -o bin/fleetvet ./cmd/fleetvet

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/fleetvet '$(DESTDIR)$(PREFIX)/bin/fleetvet'

# GOOS and GOARCH choose the platform.
dist:
	tools/dist.sh '$(VERSION)' '$(LDFLAGS)'

# This only shows that the code compiles, so it leaves out the optimiser.
QUICK := -gcflags 'all=-N -l -dwarf=false' -ldflags '-s -w'
cross:
	GOOS=darwin GOARCH=arm64 go build $(QUICK) -o /dev/null ./cmd/fleetvet
	GOOS=windows GOARCH=amd64 go build $(QUICK) -o /dev/null ./cmd/fleetvet

# The example is faulty on purpose, so exit code 1 is the right one.
demo: build
	bin/fleetvet check examples/faults; test $$? -eq 1

# make lint runs go vet, so go test need not.
test: build
	GOGC=400 bin/fleetvet opa test policies
	cd examples/studio && ../../bin/fleetvet verify && ../../bin/fleetvet check .
	go test -vet=off ./...

lint: build
	go vet -tags e2e ./...
	golangci-lint run
	bin/fleetvet opa fmt --fail --list policies
	bin/fleetvet opa check --strict policies
	bin/fleetvet opa capabilities --current > bin/capabilities.json
	regal lint policies

e2e: build
	go test -vet=off -tags e2e -count 1 -timeout 40m -v ./e2e/...

# make test runs only the seeds of the fuzz tests.
FUZZTIME ?= 30s
fuzz:
	@set -e; grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s "$$(dirname "$$file")"; \
	done

# AGONES_CRDS names a file with Agones' CRDs, from which kubeconform gets its schemas.
# BASELINE may name another build of fleetvet, whose webhook is measured in the same run. ONLY may list groups of bench/main.go.
bench: build
	go run ./bench -crds '$(AGONES_CRDS)' -baseline '$(BASELINE)' -only '$(ONLY)'

# Compiles the Rego into the snapshot that the binary embeds. Run it after each change under policies/.
generate:
	UPDATE=1 go test ./internal/checker/rules -run TestTheSnapshotIsFresh

# Also rewrites the generated references, and the recorded output of the CLI tests and the corpus.
docs: generate
	UPDATE=1 go test ./docs ./cmd/fleetvet ./internal/check

tools:
	tools/install.sh '$(TOOLS)'

clean:
	rm -rf bin dist
