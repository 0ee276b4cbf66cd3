"""Times the paper's loop on transformers: torch_sampler.py MODEL THREADS.

It prints the seconds that one step costs one sample, at the best of several batch sizes, and the machine's best
rate of multiplying 32-bit matrices, in operations a second.
"""

import json
import random
import sys
import time

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

LENGTH = 100


def main(path: str, threads: int) -> None:
    torch.set_num_threads(threads)
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(path), AutoTokenizer.from_pretrained(path)

    def step(ids: torch.Tensor) -> float:
        started = time.perf_counter()
        position = random.randint(1, LENGTH)
        ids[:, position] = tokenizer.mask_token_id
        shares, tokens = model(ids).logits[:, position].softmax(-1).sort(descending=True)
        shares[shares.cumsum(-1) - shares > 0.95] = 0
        ids[:, position] = tokens.gather(1, torch.multinomial(shares, 1))[:, 0]
        return (time.perf_counter() - started) / len(ids)

    def product(matrix: torch.Tensor) -> float:
        started = time.perf_counter()
        matrix @ matrix
        return 2 * len(matrix) ** 3 / (time.perf_counter() - started)

    start = [tokenizer.cls_token_id, *[tokenizer.mask_token_id] * LENGTH, tokenizer.sep_token_id]
    with torch.inference_mode():
        seconds = min(sorted(step(ids) for _ in range(5))[2] for ids in (torch.tensor([start] * size) for size in (4, 16)))
        peak = max(product(torch.rand(2048, 2048)) for _ in range(5))
    print(json.dumps([seconds, peak]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
