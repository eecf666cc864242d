#!/usr/bin/env bash
# Build the conda package into dist/conda, and use it as a new user would: in a new environment,
# outside the checkout. The argument is micromamba, mamba or conda.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The channel's index would keep the first build of this version.
rm -rf "$checkout/dist/conda"
rattler-build build --recipe "$checkout/recipe" --channel conda-forge \
  --output-dir "$checkout/dist/conda"
"$1" create --yes --quiet --prefix "$scratch/env" --override-channels \
  --channel "file://$checkout/dist/conda" --channel conda-forge sparsesvr
bash "$checkout/.ci/installed.sh" "$scratch/env"
echo "The conda package works in a new environment."
