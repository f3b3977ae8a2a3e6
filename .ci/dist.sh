#!/usr/bin/env bash
# Writes dist/: an archive for each of the platforms given as OS/ARCH, the Chrome extension, and SHA256SUMS.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
version=${VERSION:-$(git rev-parse --short HEAD 2>/dev/null || echo devel)}

if ! command -v zip >/dev/null; then
	echo "The extension and the archives for Windows need zip: install it." >&2
	exit 1
fi

# The licences of what is linked in ask to travel with the binary.
notices() {
	echo "reprobox holds the Go standard library and these modules. Each one's source is at its path."
	{
		echo "go $(go env GOVERSION) $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/reprobox | sort -u
	} | while read -r module release folder; do
		printf '\n==== %s %s\n\n' "$module" "$release"
		find "$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) -print0 | sort -z | xargs -0 -r cat
	done
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"
go run ./cmd/reprobox extension --out "$work/extension" >/dev/null 2>&1
(cd "$work/extension" && zip -qr "../dist/reprobox_${version}_extension.zip" .)
for platform in "$@"; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	name=reprobox_${version}_${GOOS}_$GOARCH
	echo "$name"
	mkdir "$work/$name"
	go build -ldflags "-s -w -X main.buildVersion=$version" -o "$work/$name/" ./cmd/reprobox
	notices >"$work/$name/NOTICES"
	cp -R --parents LICENSE README.md docs compose.yaml api/openapi.yaml images/kubernetes.yaml images/seccomp.json "$work/$name"
	if [ "$GOOS" = windows ]; then
		(cd "$work" && zip -qr "dist/$name.zip" "$name")
	else
		tar -C "$work" --owner=0 --group=0 -czf "$work/dist/$name.tar.gz" "$name"
	fi
	rm -r "${work:?}/$name"
done
(cd "$work/dist" && sha256sum reprobox_* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
