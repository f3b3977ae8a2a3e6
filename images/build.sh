#!/bin/sh
# Builds the image; the arguments go to `docker build`. With --for-tests first,
# pins that cannot be had give way to the versions on offer, with a notice.
set -eu
cd "$(dirname "$0")/.."
. images/bases.sh

build() {
	docker build --force-rm --network "$BUILD_NETWORK" \
		--build-arg BASE_IMAGE="$BASE_IMAGE" --build-arg GO_IMAGE="$GO_IMAGE" "$@" .
}

if [ "${1:-}" != --for-tests ]; then
	build "$@"
	exit
fi
shift
log=$(build "$@" 2>&1) && exit
if echo "$log" | grep -qF "The pinned packages cannot be had"; then
	echo "NOTICE: images/pins.env cannot be had, so the tests use the Chromium and fonts on offer. Run 'make pin'." >&2
	log=$(build --build-arg PINS=offered "$@" 2>&1) && exit
fi
echo "$log" >&2
exit 1
