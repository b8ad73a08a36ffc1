#!/bin/sh
exec sh "$(dirname "$0")/exact.sh" "$@"
