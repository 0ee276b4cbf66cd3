#!/usr/bin/env bash
# Installs the peers that are missing into .cache/peers. Needs Python 3 and micromamba.
set -euo pipefail
peers=$(cd "$(dirname "$0")/../.." && pwd)/.cache/peers

venv() {
  local folder=$peers/$1
  shift
  [ -d "$folder" ] || python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet "$@"
}
conda() { compgen -G "$peers/$1/conda-meta/$2-*.json" > /dev/null || micromamba create --yes --quiet --prefix "$peers/$1" --channel conda-forge --no-deps "$2"; }

venv python presidio-analyzer presidio-anonymizer
conda spacy spacy-model-en_core_web_lg
# With no Python beside it, the model lands in the prefix itself.
echo "$peers/spacy" > "$("$peers/python/bin/python" -c 'import site; print(site.getsitepackages()[0])')/spacy-model.pth"

venv philter philter-lite nltk==3.8.1 setuptools
conda nltk nltk_data

venv torch torch numpy transformers
npm install --silent --prefix "$peers/node" openredaction
