"""The same network as chartveil's, trained in PyTorch: torch_tagger.py JOB.json. It prints tokens a second."""

import json
import random
import sys
import time

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

Window = tuple[list[str], list[int]]


class Tagger(nn.Module):
    def __init__(self, job: dict) -> None:
        super().__init__()
        sizes, tags = job["sizes"], job["tags"]
        self.rows = {word: i + 1 for i, word in enumerate(job["words"])}
        self.letters = {letter: i + 1 for i, letter in enumerate(job["characters"])}
        self.spelt: dict[str, Tensor] = {}
        self.extra = job["features"], job["context"]
        self.words = nn.Embedding(len(self.rows) + 1, sizes["word"], sparse=True)
        self.characters = nn.Embedding(len(self.letters) + 1, sizes["character"])
        self.spelling = nn.LSTM(sizes["character"], sizes["characterLstm"], bidirectional=True)
        self.summary = nn.Linear(sizes["word"] + 2 * sizes["characterLstm"] + self.extra[0], sizes["summary"])
        self.context = nn.LSTM(sizes["summary"] + self.extra[1], sizes["wordLstm"], bidirectional=True)
        self.hidden = nn.Linear(2 * sizes["wordLstm"], sizes["hidden"])
        self.output = nn.Linear(sizes["hidden"], tags)
        self.dropout = nn.Dropout(job["dropout"])
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.edges = nn.Parameter(torch.zeros(2, tags))

    def spell(self, word: str) -> Tensor:
        if word not in self.spelt:
            kept = word if len(word) <= 16 else word[:8] + word[-8:]
            self.spelt[word] = torch.tensor([self.letters.get(letter, 0) for letter in kept])
        return self.spelt[word]

    def encode(self, words: list[str]) -> Tensor:
        """Each distinct word once, as chartveil does. Leaving out features and word pieces favours PyTorch."""
        spellings = [self.spell(word) for word in words]
        lengths = [len(spelling) for spelling in spellings]
        letters = pack_padded_sequence(self.characters(pad_sequence(spellings)), lengths, enforce_sorted=False)
        _, (last, _) = self.spelling(letters)
        vectors = self.words(torch.tensor([self.rows.get(word.lower(), 0) for word in words]))
        return self.summary(torch.cat([vectors, *last, torch.zeros(len(words), self.extra[0])], 1)).tanh()

    def forward(self, batch: list[Window], packed: bool) -> Tensor:
        index: dict[str, int] = {}
        places = pad_sequence([torch.tensor([index.setdefault(w, len(index)) for w in words]) for words, _ in batch])
        tags = pad_sequence([torch.tensor(gold) for _, gold in batch])  # [T, B]
        lengths = torch.tensor([len(words) for words, _ in batch])
        mask = torch.arange(len(tags))[:, None] < lengths
        tokens = self.dropout(nn.functional.pad(self.encode(list(index))[places], (0, self.extra[1])))
        if packed:
            states = pad_packed_sequence(self.context(pack_padded_sequence(tokens, lengths))[0])[0]
        else:
            states = self.context(tokens)[0]
        scores = self.output(self.hidden(self.dropout(states)).tanh())  # [T, B, K]

        gold = (scores.gather(2, tags[..., None])[..., 0] * mask).sum()
        gold = gold + (self.transitions[tags[:-1], tags[1:]] * mask[1:]).sum()
        gold = gold + self.edges[0, tags[0]].sum() + self.edges[1, tags.gather(0, lengths[None] - 1)].sum()
        steps = scores.unbind()
        paths = steps[0] + self.edges[0]
        for step, real in zip(steps[1:], mask[1:]):
            paths = torch.where(real[:, None], (paths[:, :, None] + self.transitions).logsumexp(1) + step, paths)
        return (paths + self.edges[1]).logsumexp(1).sum() - gold


def batches(windows: list[Window], budget: int) -> list[list[Window]]:
    ordered = sorted(windows, key=lambda window: -len(window[0]))
    result, start = [], 0
    while start < len(ordered):
        count = max(1, budget // len(ordered[start][0]))
        result.append(ordered[start : start + count])
        start += count
    random.shuffle(result)
    return result


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        job = json.load(file)
    torch.set_num_threads(job["threads"])
    torch.set_flush_denormal(True)
    model = Tagger(job)
    dense = [weight for name, weight in model.named_parameters() if name != "words.weight"]
    optimisers = [torch.optim.AdamW(dense, job["rate"], fused=True), torch.optim.SparseAdam(model.words.parameters())]

    def epoch(packed: bool) -> float:
        started = time.perf_counter()
        windows = [window for window in job["windows"] if any(window[1]) or random.random() > job["thinning"]]
        for batch in batches(windows, job["batchTokens"]):
            model.zero_grad()
            (model(batch, packed) / job["batchTokens"]).backward()
            nn.utils.clip_grad_norm_(dense, 0.25)
            for optimiser in optimisers:
                optimiser.step()
        return sum(len(words) for words, _ in windows) / (time.perf_counter() - started)

    # Unpacked, the backward LSTM reads padding, so it is not quite the same network. But it can use oneDNN.
    print(json.dumps([max(epoch(packed), epoch(packed)) for packed in (True, False)]))


if __name__ == "__main__":
    main(sys.argv[1])
