#!/bin/sh
# Installs the browser and fonts into the image, at the versions in pins.env.
# With the argument "offered" it takes the mirror's current versions instead.
set -eu
# shellcheck source=images/pins.env
. "$(dirname "$0")/pins.env"
export DEBIAN_FRONTEND=noninteractive

install() {
	apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "$@"
}

available() {
	for pin in $PACKAGES; do
		apt-cache madison "${pin%%=*}" | grep -qF " ${pin#*=} |" || return 1
	done
}

# Mirrors drop a security build as soon as the next one is out.
add_snapshot() {
	archive=http://snapshot.debian.org/archive
	cat >/etc/apt/sources.list.d/snapshot.list <<-SOURCES
		deb [check-valid-until=no] $archive/debian/$SNAPSHOT $SUITE main
		deb [check-valid-until=no] $archive/debian-security/$SNAPSHOT $SUITE-security main
	SOURCES
	apt-get update -qq || true
}

apt-get update -qq --error-on=any
if [ "${1:-}" = offered ]; then
	PACKAGES=$(echo "$PACKAGES" | cut -d= -f1)
elif ! available; then
	add_snapshot
	if ! available; then
		echo "The pinned packages cannot be had: neither the mirror nor Debian's snapshot archive offers images/pins.env." >&2
		echo "Run 'make pin' to move to the current versions; frames drawn before will not be comparable." >&2
		exit 1
	fi
fi
# shellcheck disable=SC2086 # a list of words
install ca-certificates fontconfig tini tzdata $PACKAGES
fc-cache --system-only

# Chromium draws with SwiftShader, so the GPU stack that it depends on is never loaded.
rm -rf /usr/lib/*/libLLVM* /usr/lib/*/libz3* /usr/lib/*/dri /usr/lib/chromium/libVkLayer_khronos_validation.so \
	/var/cache/apt /var/lib/apt/lists/* /var/log/* /usr/share/man /usr/share/locale /etc/apt/sources.list.d/snapshot.list
find /usr/share/doc -type f ! -name copyright -delete
chromium-headless-shell --version
