#!/usr/bin/env bash
# Installs Presidio and its English model into .cache/peers. Needs Python 3 and micromamba.
set -euo pipefail
peers=$(cd "$(dirname "$0")/.." && pwd)/.cache/peers
python3 -m venv "$peers/python"
"$peers/python/bin/pip" install --quiet presidio-analyzer presidio-anonymizer
micromamba create --yes --quiet --prefix "$peers/spacy" --channel conda-forge --no-deps spacy-model-en_core_web_lg
# With no Python beside it, the model lands in the prefix itself.
echo "$peers/spacy" > "$("$peers/python/bin/python" -c 'import site; print(site.getsitepackages()[0])')/spacy-model.pth"
