"""Times transformers on one batch: torch_encoder.py JOB.json. It prints seconds for inference and for a training step."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from transformers import AutoModelForMaskedLM


def median_seconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    once()
    return statistics.median(once() for _ in range(runs))


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        job = json.load(file)
    torch.set_num_threads(job["threads"])
    model = AutoModelForMaskedLM.from_pretrained(job["model"], attention_probs_dropout_prob=0.0)
    ids, positions, targets = (torch.tensor([query[key] for query in job["batch"]]) for key in ("ids", "positions", "targets"))

    def logits() -> torch.Tensor:
        """With the head only at the positions asked for, as in chartveil. The stock model runs it everywhere."""
        states = model.bert(ids).last_hidden_state
        return model.cls(states[torch.arange(len(ids))[:, None], positions])

    with torch.inference_mode():
        inference = median_seconds(logits, job["runs"])

    model.train()
    optimiser = torch.optim.AdamW(model.parameters(), 5e-5, fused=True)

    def step() -> None:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits().flatten(0, 1), targets.flatten()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()

    print(json.dumps([inference, median_seconds(step, job["steps"])]))


if __name__ == "__main__":
    main(sys.argv[1])
