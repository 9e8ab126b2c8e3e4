#!/bin/sh
# Runs "fleetvet check" for conftest, with the binary on PATH or else one built here, once.

# conftest 0.68 turns a plugin's exit codes 1 and 2 into 0, so they leave as 4 and 5.
trap 'case $? in 1) exit 4 ;; 2) exit 5 ;; esac' EXIT

root=$(CDPATH='' cd -P -- "$(dirname -- "$0")/.." && pwd) || exit 3
binary=$(command -v fleetvet) || binary=$root/bin/fleetvet

if [ ! -x "$binary" ]; then
	if ! command -v go >/dev/null; then
		echo "fleetvet: put fleetvet on PATH, or Go to build it with" >&2
		exit 3
	fi

	echo "fleetvet: building $binary; this happens once" >&2

	# The job's own Go settings may be for another platform or workspace, and its standard input is for the check.
	GOOS='' GOARCH='' GOWORK=off CGO_ENABLED=0 \
		go build -C "$root" -buildvcs=false -ldflags '-s -w' -o "$binary" ./cmd/fleetvet </dev/null >&2 || exit 3
fi

"$binary" check "$@"
