#!/usr/bin/env bash
# usage: run.sh RECKON [PYTEST ARGS]. Opens the HTML reports in the system's Chromium; no browser is downloaded.
set -euo pipefail

RECKON=$(readlink -f "$1")
export RECKON PYTHONDONTWRITEBYTECODE=1
shift
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/scripts/setup.sh
source packaging/scripts/setup.sh
tools=$(python_env tests/browser/requirements.txt)/bin
exec "$tools/pytest" -q -p no:cacheprovider tests/browser "$@"
