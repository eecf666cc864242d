#!/usr/bin/env bash
# Build the wheel and use it as a new user would: in a bare environment, outside the checkout and
# with no R. An argument, such as an sdist's full path or a git URL, is installed in its place.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

unset PYTHONPATH R_HOME
export PIP_DISABLE_PIP_VERSION_CHECK=1
python3 -m venv env
if [ $# -eq 0 ]; then
  env/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
  set -- dist/*.whl
fi
env/bin/pip install --quiet --no-compile "$1"

bash "$checkout/.ci/installed.sh" "$scratch/env"
echo "${1##*/} works in a bare environment."
