#!/bin/sh
# Gives this machine what the image has: Chromium's headless shell and fonts
# for Latin, emoji and CJK. Does nothing when they are there.
set -eu
cd "$(dirname "$0")/.."
. images/pins.env

has() { command -v "$1" >/dev/null; }
has_browser() { [ -n "${REPROBOX_CHROMIUM:-}" ] || has chromium-headless-shell || has chrome-headless-shell; }
has_font() { has fc-list && [ -n "$(fc-list "$1")" ]; }

packages=
has_font "Liberation Sans" || packages="$packages fontconfig fonts-liberation"
has_font ":charset=1f600:color=true" || packages="$packages fonts-noto-color-emoji"
has_font ":lang=ja" || packages="$packages fonts-noto-cjk"
if has_browser && [ -z "$packages" ]; then exit; fi

if ! has apt-get; then
	has_browser && exit # `reprobox doctor` names the missing fonts.
	cat >&2 <<-HELP
		reprobox needs Chromium's headless shell, and this machine has no apt to install it with.
		On Linux: run 'npx @puppeteer/browsers install chrome-headless-shell@stable'
		and set REPROBOX_CHROMIUM to the path that it prints.
		On any system: run 'make image && docker run --rm reprobox demo'.
	HELP
	exit 1
fi
if [ "$(id -u)" != 0 ]; then
	echo "Installing Chromium's headless shell and fonts needs root. Running: sudo $PWD/images/host-browser.sh" >&2
	has sudo && exec sudo env REPROBOX_CHROMIUM="${REPROBOX_CHROMIUM:-}" "$PWD/images/host-browser.sh"
	echo "There is no sudo. Run $PWD/images/host-browser.sh as root, then try again." >&2
	exit 1
fi

# Ubuntu's Chromium is a snap without the headless shell. So unpack Debian's,
# with every library that it needs, into a folder of its own. The loader is
# written into the program because Chromium starts itself again by its own path.
unpack_debians() {
	root=/opt/reprobox-chromium
	rm -rf "$root"
	mmdebstrap --quiet --variant=extract --include=chromium-headless-shell \
		--keyring=/usr/share/keyrings/debian-archive-keyring.gpg "$SUITE" "$root"
	program=$root/usr/lib/chromium/chromium-headless-shell
	triplet=$(uname -m)-linux-gnu
	loader=$(find "$root/lib/$triplet/" "$root/usr/lib/$triplet/" -maxdepth 1 -name 'ld-linux*' | head -n 1)
	patchelf --set-interpreter "$loader" "$program"
	patchelf --force-rpath --set-rpath \
		"$root/usr/lib/chromium:$root/lib/$triplet:$root/usr/lib/$triplet:$root/usr/lib/$triplet/pulseaudio" "$program"
	# A library with a search path of its own would ignore that one.
	find "$root/usr/lib/$triplet/" -type f -name '*.so*' | while read -r library; do
		[ -z "$(patchelf --print-rpath "$library" 2>/dev/null)" ] || patchelf --remove-rpath "$library"
	done
	"$program" --version
	ln -sf "$program" /usr/local/bin/chromium-headless-shell
}

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq || true # One broken source must not hide the others.
unpack=false
if ! has_browser; then
	if apt-cache policy chromium-headless-shell | grep -q ': [0-9]'; then
		packages="$packages chromium-headless-shell"
	else
		packages="$packages mmdebstrap debian-archive-keyring patchelf"
		unpack=true
	fi
fi
echo "Installing$packages" >&2
# shellcheck disable=SC2086 # a list of words
apt-get install -y -qq --no-install-recommends $packages >/dev/null
if $unpack; then unpack_debians; fi
