#!/usr/bin/env bash
# Installs PyTorch and transformers into .cache/peers. Needs Python 3.
set -euo pipefail
peers=$(cd "$(dirname "$0")/.." && pwd)/.cache/peers
python3 -m venv "$peers/torch"
"$peers/torch/bin/pip" install --quiet torch numpy transformers
