#!/bin/sh
# Arguments are a reprobox command, unless they start with a program: CI
# runners start a job's image with a shell.
case ${1:-} in
reprobox | sh | bash | /*) exec "$@" ;;
*) exec reprobox "$@" ;;
esac
