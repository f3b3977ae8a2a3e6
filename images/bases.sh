# shellcheck shell=sh disable=SC2034
# Sourced from the project's root. Names the two base images: the caller's
# choice, else the stand-ins of stand-ins.sh if it was run, else the Dockerfile's.
base() {
	docker image inspect --format '{{index .RepoTags 0}}' "reprobox-stand-in:$1" 2>/dev/null | grep . ||
		sed -n "s/^ARG $2=//p" Dockerfile
}
BASE_IMAGE=${BASE_IMAGE:-$(base debian BASE_IMAGE)}
GO_IMAGE=${GO_IMAGE:-$(base golang GO_IMAGE)}

# An engine that runs on stand-ins may have no route out of its bridge.
case $BASE_IMAGE in
reprobox-stand-in:*) BUILD_NETWORK=${BUILD_NETWORK:-host} ;;
*) BUILD_NETWORK=${BUILD_NETWORK:-default} ;;
esac
