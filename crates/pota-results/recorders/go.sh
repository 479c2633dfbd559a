#!/bin/sh
# Stands in for `go` on PATH, and adds -v to `go test` so that it names the tests that pass.
#
# GOFLAGS could do the same, but Makefiles use that name too, and the tests would inherit it.
own_folder=${0%/*}
PATH=:$PATH:
PATH=${PATH%%":$own_folder:"*}:${PATH#*":$own_folder:"}
PATH=${PATH#:}
PATH=${PATH%:}

# Output that goes to a file is for another program to read.
if [ "$1" != test ] || [ -f /dev/stdout ]; then
    exec go "$@"
fi
for word in "$@" $GOFLAGS; do
    case $word in
    -v | -v=* | --v | -test.v* | -json* | --json* | -bench* | -fuzz* | -list* | -failfast* | -c | -C | -C=*)
        exec go "$@"
        ;;
    esac
done
shift
true 2> /dev/null > "$own_folder/verbose"
exec go test -v "$@"
