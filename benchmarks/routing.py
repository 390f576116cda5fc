"""How often the local tier routes a first message correctly: `python -m benchmarks.routing`."""

import csv
from pathlib import Path

from aftercart import Agent

CUSTOMERS = {"en": "maya", "zh": "xiaoyu"}


def main() -> None:
    with (Path(__file__).parent / "data/first_messages.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    with Agent.demo() as agent:
        for language, customer in CUSTOMERS.items():
            own = [row for row in rows if row["language"] == language]
            right = 0
            for number, row in enumerate(own):
                intents = set(agent.send(row["text"], conversation=f"{language}{number}", customer=customer).intents)
                right += (intents - {"smalltalk"} or intents) <= set(row["intent"].split("|"))
            print(f"{language}: {right} of {len(own)} ({right / len(own):.1%})")


if __name__ == "__main__":
    main()
