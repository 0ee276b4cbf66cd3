"""De-identifies a JSON Lines file, one process to a core: deid.py presidio|philter INPUT OUTPUT PROCESSES."""

import json
import os
import re
import sys
from importlib import resources
from multiprocessing import Pool
from pathlib import Path

# Otherwise Presidio tries to download a list of domain suffixes.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["NLTK_DATA"] = str(Path(__file__).resolve().parents[2] / ".cache/peers/nltk/lib/nltk_data")

Note = dict[str, object]


def presidio(texts: list[str]) -> list[Note]:
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_anonymizer import AnonymizerEngine

    found = BatchAnalyzerEngine(AnalyzerEngine()).analyze_iterator(texts, language="en", batch_size=32)
    anonymizer = AnonymizerEngine()
    return [
        {
            "spans": [{"start": result.start, "end": result.end} for result in results],
            "text": anonymizer.anonymize(text, results).text,
        }
        for text, results in zip(texts, found)
    ]


def philter(texts: list[str]) -> list[Note]:
    from philter_lite import detect_phi, load_filters, transform_text_asterisk

    filters = load_filters(str(resources.files("philter_lite") / "configs/philter_delta.toml"))
    masked = [transform_text_asterisk(text, detect_phi(text, filters)[0]) for text in texts]
    return [{"spans": [{"start": run.start(), "end": run.end()} for run in re.finditer(r"\*+", text)], "text": text} for text in masked]


def main(peer: str, source: str, target: str, processes: int) -> None:
    with open(source, encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    shares = [texts[i::processes] for i in range(min(processes, len(texts)))]
    with Pool(len(shares)) as pool:
        done = pool.map({"presidio": presidio, "philter": philter}[peer], shares)
    with open(target, "w", encoding="utf-8") as output:
        for i in range(len(texts)):
            print(json.dumps(done[i % processes][i // processes]), file=output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
