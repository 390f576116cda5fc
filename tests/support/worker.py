"""A second process: `worker.py HOME decide ID`, or `worker.py HOME send TEXT ID`. DIE_AT names where it is killed."""

import os
import signal
import sys
from pathlib import Path

from aftercart import Agent, AlreadyDecided
from aftercart.home import Home
from aftercart.store.checkpoints import Checkpoints
from aftercart.store.conversations import Conversations
from aftercart.tools.write_path import WritePath
from support.faults import FaultyShop
from support.shop import Clock


def die(*_, **__):
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def connect(shop):
    faulty = FaultyShop(shop)
    {"before the write": faulty.before_write, "after the write": faulty.after_write}.get(point, []).append(die)
    return faulty


point = os.environ.get("DIE_AT")
methods = {
    "before executing": (WritePath, "execute"),
    "before the reply": (Conversations, "record"),
    "before the checkpoint": (Checkpoints, "put"),
}
if point in methods:
    setattr(*methods[point], die)

home, verb, *arguments = sys.argv[1:]
with Agent(Home(Path(home), Clock(), connect)) as agent:
    if verb == "send":
        agent.send(arguments[0], conversation="with-ines", customer="ines", message_id=arguments[1])
    else:
        try:
            agent.decide(arguments[0], "approve", by="worker")
            print("won")
        except AlreadyDecided:
            print("lost")
