"""De-identifies a JSON Lines file with Presidio, one process to a core: presidio.py INPUT OUTPUT PROCESSES."""

import json
import os
import sys
from multiprocessing import Pool

# Otherwise it tries to download a list of domain suffixes.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
os.environ["OMP_NUM_THREADS"] = "1"


def deidentify(texts: list[str]) -> list[dict[str, object]]:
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


def main(source: str, target: str, processes: int) -> None:
    with open(source, encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    shares = [texts[i::processes] for i in range(min(processes, len(texts)))]
    with Pool(len(shares)) as pool:
        done = pool.map(deidentify, shares)
    with open(target, "w", encoding="utf-8") as output:
        for i in range(len(texts)):
            print(json.dumps(done[i % processes][i // processes]), file=output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
