#!/bin/sh
# Moves pins.env to the versions that the base image's mirror offers now.
set -eu
cd "$(dirname "$0")/.."
. images/bases.sh
. images/pins.env

names=$(echo "$PACKAGES" | cut -d= -f1)
# shellcheck disable=SC2016,SC2086 # expanded in the container; a list of words
pins=$(docker run --rm --network "$BUILD_NETWORK" "$BASE_IMAGE" sh -ec '
	apt-get update -qq --error-on=any
	for name; do
		version=$(apt-cache policy "$name" | sed -n "s/^ *Candidate: \([0-9].*\)/\1/p")
		echo "$name=${version:?Debian does not offer $name}"
	done' sh $names)

if [ "$pins" = "$(echo "$PACKAGES" | grep .)" ]; then
	echo "images/pins.env is current."
	exit
fi
cat >images/pins.env <<PINS
# What draws the pixels. \`make pin\` writes this file.
SUITE=$SUITE
SNAPSHOT=$(date -u +%Y%m%dT%H%M%SZ)
PACKAGES="
$pins
"
PINS
echo "$pins"
