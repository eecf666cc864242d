#!/usr/bin/env bash
# Checks the R package and lints the R code; any error, warning or lint fails.
# The environment's R and Python must be on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

R CMD build "$here/sparsesvr"
# The PDF manual would need LaTeX; the help pages are checked without it. The empty repository
# spares the look-up of CRAN's index, and the two variables the other checks that need a network.
mkdir -p repository/src/contrib
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$work/repository'))" >profile.R
export _R_CHECK_CRAN_INCOMING_=false _R_CHECK_SYSTEM_CLOCK_=false
R_PROFILE_USER=$work/profile.R R CMD check --as-cran --no-manual sparsesvr_*.tar.gz
tail -n 5 sparsesvr.Rcheck/tests/testthat.Rout
if grep -E '^Status:.*(ERROR|WARNING)' sparsesvr.Rcheck/00check.log; then exit 1; fi

# lintr resolves the package's own functions in the copy that the check has installed.
R_LIBS=$work/sparsesvr.Rcheck Rscript - "$here" <<'LINT'
setwd(commandArgs(TRUE))
options(lintr.linter_file = normalizePath(".lintr"), warn = 2)
lints <- lapply(c(".", "../sparsesvr/r", "../sparsesvr/_backends"), lintr::lint_dir)
for (found in lints) print(found)
quit(status = sum(lengths(lints)) > 0)
LINT
