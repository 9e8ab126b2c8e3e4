#!/usr/bin/env bash
# Builds dist/fleetvet_VERSION_OS_ARCH.tar.gz and its checksum.
set -euo pipefail

version=${1:?usage: tools/dist.sh VERSION LDFLAGS}
name=fleetvet_${version}_$(go env GOOS)_$(go env GOARCH)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p dist "$stage/$name/docs"
go build -ldflags "$2" -o "$stage/$name/fleetvet$(go env GOEXE)" ./cmd/fleetvet
cp -R README.md CHANGELOG.md examples "$stage/$name"
cp -R docs/*.md docs/rules "$stage/$name/docs"
tar -czf "dist/$name.tar.gz" -C "$stage" "$name"

cd dist
if command -v sha256sum >/dev/null; then
	sha256sum "$name.tar.gz"
else
	shasum -a 256 "$name.tar.gz"
fi | tee "$name.tar.gz.sha256"
