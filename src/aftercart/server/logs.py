"""One JSON object on each line of standard error. An exception's own words may quote a customer, and are left out."""

import logging
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("aftercart").setLevel(logging.INFO)
    logging.captureWarnings(True)


def formatter() -> logging.Formatter:
    steps = structlog.stdlib
    return steps.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.processors.TimeStamper("iso", key="at"),
            steps.add_log_level,
            steps.add_logger_name,
            structlog.contextvars.merge_contextvars,
            steps.ExtraAdder(),
            _without_messages,
        ],
        processor=structlog.processors.JSONRenderer(),
    )


def _without_messages(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    if (raised := event.pop("exc_info", None)) and raised[0]:
        event["exception"] = raised[0].__name__
        event["frames"] = [f"{Path(it.filename).name}:{it.lineno} {it.name}" for it in traceback.extract_tb(raised[2])]
    if event["level"] != "info":
        event.setdefault("code", event["logger"].rpartition(".")[2])
    return event
