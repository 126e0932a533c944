#!/bin/sh
# Usage: install_packages.sh REASON PACKAGE...
# Installs those of the Debian packages that are missing, and says so first.
set -eu
reason=$1
shift

if ! command -v apt-get >/dev/null; then
    echo "xpukern: $reason. Without apt, install your system's counterparts of: $*" >&2
    exit 0
fi
missing=
for package; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "xpukern: $reason. Installing:$missing"
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
$sudo apt-get update --quiet=2
# shellcheck disable=SC2086 # One word per package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet=2 $missing
