"""How well and how fast the knowledge search answers: `python -m benchmarks.knowledge [QUESTIONS]`.

`--fit` fits the reranker's weights to knowledge_dev.tsv instead. The questions are model-written and model-labelled.
"""

import argparse
import csv
import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from aftercart.encoders.encoder import Encoder, load_encoder
from aftercart.knowledge.base import Answer, Knowledge
from aftercart.knowledge.folder import Folder
from aftercart.knowledge.passage import Passage, sentences
from aftercart.knowledge.search import Search
from aftercart.knowledge.statements import statements
from aftercart.knowledge.subjects import OPEN_ENDED, sample_questions
from aftercart.policy.model import Policy
from aftercart.settings import Settings

DATA = Path(__file__).parent / "data"
PACKAGE = Path(__file__).parent.parent / "src/aftercart"
LARGE = 10_000
LARGE_FILES = 200

AGAINST = (
    "any_subject",
    "other_subject",
    "rival_subject",
    "other_wide_subject",
    "strange_to_specific",
    "product_unasked",
    "other_product",
)
EITHER_WAY = ("base", "document", "same_language", "has_subject", "has_wide_subject")
ABSTENTION = {"hybrid": 0.92, "lexical": 0.95}


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


STATEMENTS = {passage.text: str(passage.statement) for passage in statements(Policy())}
HEADINGS = {row["heading"]: row["topic"] for row in table(DATA / "knowledge_topics.tsv")}


def topic(found: Answer | Passage) -> str:
    return STATEMENTS[found.text] if found.source is None else HEADINGS[found.source.rpartition(" > ")[2]]


def demo_passages() -> list[Passage]:
    reading = Folder(PACKAGE / "demo/knowledge", Policy()).changes()
    return reading.passages if reading else []


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})" if total else "none asked"


def accuracy(knowledge: Knowledge, rows: list[dict[str, str]], present: set[str], misses: bool) -> None:
    results = []
    for row in rows:
        answer = knowledge.answer(row["question"], row["language"])
        wanted, got = set(row["topics"].split("|")) & present, topic(answer) if answer else None
        results.append((row["language"], wanted, got))
        if misses and (got not in wanted if wanted else got is not None):
            print(f"    {row['question']} [{row['topics']}] -> {got}")
    for language in ("en", "zh", "all"):
        own = [(wanted, got) for spoken, wanted, got in results if language in (spoken, "all")]
        right = [got in wanted for wanted, got in own if wanted]
        silent = [got is None for wanted, got in own if not wanted]
        wrong = sum(got is not None and got not in wanted for wanted, got in own)
        print(
            f"  {language:3} top-1 {share(sum(right), len(right))}, abstained {share(sum(silent), len(silent))}, "
            f"wrong answers shown {share(wrong, len(own))}"
        )


def write_large_folder(folder: Path) -> None:
    """Distinct passages, each of three demo sentences, so that every question has hundreds of rivals."""
    demo, chance = demo_passages(), random.Random(0)
    # Shuffled sentences about returns would state windows that get the passage set aside.
    demo = [passage for passage in demo if not str(passage.file).startswith("after-sales")]
    pool = {code: [one for p in demo if p.language == code for one in sentences(p.text)] for code in ("en", "zh")}
    size = LARGE // LARGE_FILES
    for number in range(LARGE_FILES):
        with (folder / f"{number}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [
                (like.heading, " ".join(chance.sample(pool[like.language], 3))) for like in chance.choices(demo, k=size)
            ]
            csv.writer(file).writerows([("question", "answer"), *rows])


def speed(demo: Knowledge, large: Knowledge, rows: list[dict[str, str]]) -> None:
    started = time.perf_counter()
    size = len(large.prepare())
    print(f"Indexing {size:,} passages, statements included: {time.perf_counter() - started:.1f} s")
    taken = np.zeros((len(rows), 2))
    # The two take turns, so that a busy machine slows both alike.
    for number, row in enumerate(rows):
        for column, knowledge in enumerate((demo, large)):
            started = time.perf_counter()
            knowledge.answer(row["question"], row["language"])
            taken[number, column] = (time.perf_counter() - started) * 1000
    medians, slow = np.percentile(taken, [50, 95], axis=0)
    print(f"  demo   median {medians[0]:.1f} ms, p95 {slow[0]:.1f} ms")
    print(f"  large  median {medians[1]:.1f} ms, p95 {slow[1]:.1f} ms, {medians[1] / medians[0]:.2f} times the demo")


@dataclass
class Example:
    evidence: list[dict[str, float]]
    right: list[bool]
    weight: float
    calibrates: bool = False


def examples(encoder: Encoder | None, cache_dir: Path) -> Iterator[Example]:
    """Besides the demo, homes that differ from it as real ones do.

    In those, the passage is missing, the folder is empty, or the subject has no sample questions. The samples were
    written with these questions in view, so one home has only half of them. It is the nearest to meeting new questions,
    and sets the threshold.
    """
    rows, said, samples = table(DATA / "knowledge_dev.tsv"), statements(Policy()), sample_questions()
    optional = [name for name in samples if name in HEADINGS.values() and name not in OPEN_ENDED]
    demo, halved = demo_passages(), {name: asked[::2] for name, asked in samples.items()}
    homes = [(samples, demo, 1.0), (halved, demo, 1.0), (samples, [], 0.4)]
    homes += [({name: samples[name] for name in samples if name not in optional[n::4]}, demo, 0.4) for n in range(4)]
    for known, documents, weight in homes:
        unknown = samples.keys() - known.keys()
        search = Search(encoder, cache_dir, known)
        search.load([*said, *documents])
        for row in rows:
            wanted = row["topics"].split("|")
            if unknown and wanted[0] not in (*unknown, "none"):
                continue
            found = search.candidates(row["question"], row["language"])
            right = [topic(one.entry.passage) in wanted for one in found]
            yield Example([one.evidence for one in found], right, weight, wanted == ["none"] and known is halved)
            if any(right) and documents:
                rest = [one.evidence for one, hit in zip(found, right, strict=True) if not hit]
                yield Example(rest, [False] * len(rest), weight * 0.15)


def fit(cases: list[Example], abstention: float) -> dict[str, float]:
    """A softmax over each shortlist and "no answer", with the sign of each weight fixed where it is known."""
    names = list(cases[0].evidence[0])
    shape = (len(cases), max(len(case.right) for case in cases) + 1)
    values, absent, right = np.zeros((*shape, len(names))), np.full(shape, -99.0), np.zeros(shape)
    for row, case in enumerate(cases):
        size = len(case.right)
        values[row, :size] = [list(evidence.values()) for evidence in case.evidence]
        absent[row, [*range(size), -1]] = 0
        right[row, :size], right[row, -1] = case.right, not any(case.right)
    counts = np.array([case.weight for case in cases])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(values @ weights + absent, axis=1)
        hit = (chances * right).sum(axis=1) + 1e-30
        slope = (chances - chances * right / hit[:, None]) * counts[:, None]
        return -counts @ np.log(hit) + 0.05 * weights @ weights, np.tensordot(slope, values) + 0.1 * weights

    bounds = [(None if name in AGAINST + EITHER_WAY else 0, 0 if name in AGAINST else None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    best = (values @ weights + absent)[:, :-1].max(axis=1)
    weights[names.index("base")] -= np.quantile(best[[case.calibrates for case in cases]], abstention)
    return dict(zip(names, weights, strict=True))


def write_weights(settings: Settings) -> None:
    encoder = load_encoder(settings.encoder, settings.cache_dir)
    if encoder is None:
        raise SystemExit("Fitting needs the encoder.")
    lines = ["# The weight of each piece of evidence in rerank.py. Written by `python -m benchmarks.knowledge --fit`."]
    for name, used in (("hybrid", encoder), ("lexical", None)):
        weights = fit(list(examples(used, settings.cache_dir)), ABSTENTION[name])
        lines += ["", f"[{name}]", *(f"{key} = {weight:.2f}" for key, weight in weights.items())]
    (PACKAGE / "knowledge/weights.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="?", type=Path, default=DATA / "knowledge_questions.tsv")
    parser.add_argument("--misses", action="store_true", help="list each question that went wrong")
    parser.add_argument("--no-speed", action="store_true", help="skip the large folder, which is slow to embed once")
    parser.add_argument("--fit", action="store_true", help="rewrite the reranker's weights")
    options, settings = parser.parse_args(), Settings()
    if options.fit:
        write_weights(settings)
        return
    rows = table(options.questions if options.questions.exists() else DATA / options.questions)
    demo = Knowledge(PACKAGE / "demo/knowledge", Policy(), settings)
    print("Demo knowledge base")
    accuracy(demo, rows, {*STATEMENTS.values(), *HEADINGS.values()}, options.misses)
    with tempfile.TemporaryDirectory() as scratch:
        print("Empty folder")
        accuracy(Knowledge(Path(scratch), Policy(), settings), rows, set(STATEMENTS.values()), options.misses)
        if not options.no_speed:
            write_large_folder(Path(scratch))
            speed(demo, Knowledge(Path(scratch), Policy(), settings), rows)


if __name__ == "__main__":
    main()
