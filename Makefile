# One set of build flags for every target, so that the build cache stays warm.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
# A count, since before Go 1.27 a time may end a target with "context deadline exceeded", which is a race in Go.
FUZZTIME ?= 10000x
CONTAINER_TOOL ?= $(if $(shell command -v podman),podman,docker)
IMAGE ?= localhost/slipway:dev
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# The tag leaves out urfave/cli's writer of manual pages, whose Markdown library slows every start.
# Dockerfile and .ci/dist have it too.
TAGS = urfave_cli_no_docs
LDFLAGS = -s -w -X main.buildVersion=$(VERSION)
# The lint target vets, and vetting Kubernetes' packages takes minutes.
TEST = go test -vet=off
STAGING = $(shell awk '$$2 == "=>" { print $$1 "=" $$3 "@" $$4 }' go.work)

.PHONY: build example test e2e parity race fuzz lint generate catalog tidy image install bench dist

build:
	go build -tags $(TAGS) -ldflags='$(LDFLAGS)' -o bin/slipway ./cmd/slipway

example: build
	bin/slipway render --config examples/prod.yaml examples/shop

test:
	$(TEST) ./...

# Needs kustomize, kpt, helm, flux, kyverno, nvim, podman and git.
e2e: build
	$(TEST) -tags e2e -count=1 -timeout 45m -v ./test/e2e
	$(TEST) -count=1 -run TestExamples ./cmd/slipway -hosts

# Needs etcd.
parity: build
	go build -o bin/kube-apiserver k8s.io/kubernetes/cmd/kube-apiserver
	$(TEST) -tags parity -count=1 -timeout 45m -v ./test/parity

# Needs a C compiler.
race:
	CGO_ENABLED=1 $(TEST) -race -timeout 30m ./...

# go test -fuzz would take many minutes to instrument Kubernetes' packages; this instruments only ours.
# Shrinking is bounded, since a slow target would spend all of its time on its first new input.
fuzz:
	@grep -rEo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		$(TEST) -c -gcflags="$$(go list -m)/...=-d=libfuzzer" -o bin/fuzz.test "$${file%/*}" && \
		(cd "$${file%/*}" && '$(CURDIR)/bin/fuzz.test' -test.run '^$$' -test.fuzz "^$$target\$$" \
			-test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 20x -test.fuzzcachedir '$(CURDIR)/bin/fuzzcache' </dev/null) || exit; \
	done

lint:
	golangci-lint run
	go vet -tags e2e,parity,bench ./...

generate:
	go generate ./...

# Downloads the modules in schemas/projects.yaml.
catalog:
	cd schemas/internal/catalog && GOWORK=off go run .

# Tidying needs go.work's replacements, which go.mod must not keep. Without them
# v0.0.0 does not exist, so go install and embedders need each staging module in use at its real version.
tidy:
	@go mod edit $(addprefix -replace=,$(STAGING))
	@GOWORK=off go mod tidy; status=$$?; \
		for pair in $(STAGING); do \
			go mod edit -dropreplace=$${pair%%=*}; \
			if grep -Eq "^$${pair%%=*} v[^/ ]* " go.sum; then go mod edit -require=$${pair#*=}; fi; \
		done; \
		exit $$status

image:
	$(CONTAINER_TOOL) build --build-arg VERSION=$(VERSION) --tag $(IMAGE) $(IMAGE_FLAGS) .

install:
	go install -tags $(TAGS) -ldflags='$(LDFLAGS)' ./cmd/slipway

# Needs kustomize, helm, kyverno and git. BENCH_FLAGS='-scale=0.1 -runs=1' is a quick try.
bench: build
	GOBIN='$(CURDIR)/bin' go install github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
	PATH='$(CURDIR)/bin':"$$PATH" go run -tags bench ./test/bench $(BENCH_FLAGS)

# Needs tar, and zip for Windows.
dist:
	.ci/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)
