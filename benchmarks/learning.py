"""What retraining on a few labels gains and costs: `python -m benchmarks.learning`."""

import time
from itertools import count

from aftercart import Agent
from aftercart.domain.words import is_han
from aftercart.state.turns import Turn
from aftercart.understanding.local.sureness import served_alike
from benchmarks.routing import CUSTOMERS, measure, read, unseen

TAUGHT = 3
_visits = count()


def first_message(agent: Agent, text: str) -> Turn:
    return agent.send(text, conversation=f"l{next(_visits)}", customer=CUSTOMERS["zh" if is_han(text) else "en"])


def main() -> None:
    families = [(row["intent"], row["messages"].split("|")) for row in read("shop_words")]
    others = [(intent, text) for intent, texts in families for text in texts[TAUGHT:]]
    with Agent.demo() as agent:
        for taught in range(TAUGHT + 1):
            if taught:
                for intent, texts in families:
                    agent.reviews.label(
                        first_message(agent, texts[taught - 1]).trace_id, intent, "misunderstood", by="model"
                    )
                began, result = time.perf_counter(), agent.reviews.retrain()
                print(f"{result.summary}\nThat took {time.perf_counter() - began:.0f} s.")
            right = sum(first_message(agent, text).topic in served_alike(intent) for intent, text in others)
            print(f"{taught} labelled of each: {right} of {len(others)} other wordings right")
            if taught in (0, TAUGHT):
                measure(agent, "ordinary first messages", unseen(read("first_messages")))


if __name__ == "__main__":
    main()
