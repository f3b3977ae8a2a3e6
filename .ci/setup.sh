# shellcheck shell=bash
# What .ci/run installs and starts. Each function leaves alone what is already there.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/reprobox-ci
mkdir -p "$tools"

has() { command -v "$1" >/dev/null; }

apt_install() {
	apt-get update -qq || true # One broken source must not hide the others.
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_install NAME VERSION puts a package from conda-forge on PATH.
conda_install() {
	local prefix=$tools/$1-$2
	if [ ! -d "$prefix/bin" ]; then
		has micromamba || {
			echo "$1 comes from conda-forge: install micromamba, or put $1 $2 on PATH." >&2
			return 1
		}
		micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1=$2"
	fi
	export PATH=$prefix/bin:$PATH
}

install_tools() {
	local program missing=()
	for program in gcc git make python3 shellcheck unzip; do
		has "$program" || missing+=("$program")
	done
	[ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
	images/host-browser.sh
	# `open --headed` is tested in a real window, and the extension in a whole browser.
	if ! has Xvfb || ! has chromium; then apt_install xvfb chromium; fi
	# eslint and Vite need Node.js 20.19, which is newer than Debian 12's.
	if ! has npm || ! printf 'v20.19\n%s\n' "$(node --version)" | sort --version-sort --check=quiet; then
		conda_install nodejs 22
	fi
}

# The store's conformance suite runs on an S3 server of another make.
install_seaweedfs() {
	has weed || conda_install seaweedfs 4.18
}

engine_answers() { docker info >/dev/null 2>&1; }

start_docker() {
	engine_answers || has dockerd || apt_install docker.io
	docker compose version >/dev/null 2>&1 || has docker-compose || apt_install docker-compose
	engine_answers && return

	# These flags leave the host's firewall and routes alone, so its bridge has no way out.
	dockerd --iptables=false --ip-forward=false --ip-masq=false >"$tools/dockerd.log" 2>&1 &
	dockerd_pid=$!
	export BUILD_NETWORK=host
	trap 'kill "$dockerd_pid" 2>/dev/null && wait "$dockerd_pid" || true' EXIT
	for _ in $(seq 120); do
		engine_answers && return
		kill -0 "$dockerd_pid" 2>/dev/null || break
		sleep 0.5
	done
	echo "The Docker engine did not start:" >&2
	tail -n 30 "$tools/dockerd.log" >&2
	return 1
}

get_base_images() {
	local image
	for image in $(. images/bases.sh && echo "$BASE_IMAGE" "$GO_IMAGE"); do
		docker image inspect "$image" >/dev/null 2>&1 && continue
		timeout 300 docker pull --quiet "$image" && continue
		echo "No image registry answers, so the base images are made here."
		has mmdebstrap || apt_install mmdebstrap
		images/stand-ins.sh
		return
	done
}
