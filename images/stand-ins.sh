#!/bin/sh
# Makes the two base images from Debian's packages and the local Go toolchain,
# for a machine that reaches no image registry. Needs root and mmdebstrap.
set -eu
cd "$(dirname "$0")/.."
. images/pins.env

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mmdebstrap --quiet --variant=apt \
	--dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
	"$SUITE" "$work/root.tar"
docker import "$work/root.tar" reprobox-stand-in:debian

# The host's CA bundle lets the build reach whatever module proxy the host reaches.
tar -rf "$work/root.tar" -h --hard-dereference -C "$(go env GOROOT)" --transform 's,^\.,./usr/local/go,' .
tar -rf "$work/root.tar" -h -C / ./etc/ssl/certs/ca-certificates.crt
docker import --change 'ENV PATH=/usr/local/go/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
	--change "ENV GOPROXY=$(go env GOPROXY)" "$work/root.tar" reprobox-stand-in:golang
