"""A street address in Latin letters, with or without commas: "72 Wren Ave Apt 3 Tulsa OK 74103"."""

import re
from functools import cache

from aftercart.domain.addresses import country_codes
from aftercart.understanding.addresses.gazetteer import POSTAL_CODE, WITH_REGIONS, is_postal_code, region_of, regions
from aftercart.understanding.addresses.parts import is_old
from aftercart.understanding.model.examples import ADDRESS
from aftercart.understanding.text import TAKEN, Message
from aftercart.understanding.words import pattern, phrases, says

Parts = dict[str, str]

_LETTER = "a-zà-ÿā-ž"
_NUMBER = r"(?<![\w#$£€.-])\d{1,6}[a-z]?(?:[-/]\d{1,5}[a-z]?| 1/2)?"
_WORD = rf"(?!<<address.stop>>)(?:[{_LETTER}][{_LETTER}'-]*\.?|\d+(?:st|nd|rd|th))"
_DIRECTION = r"(?: (?:[ns][ew]|[nsew])\b\.?| (?:north|south|east|west)(?=,|$))?"
_WITH_SUFFIX = rf"{_NUMBER},? (?:{_WORD} ){{0,4}}?<<address.street>>(?: (?!st\b)<<address.street>>)?{_DIRECTION}"
_POSTAL = re.compile(rf"\b(?:{POSTAL_CODE})\b")
_END_OF_SENTENCE = r"[?!;#()\u3400-\u9fff]|(?<!\bst)(?<!\bmt)(?<!\bft)(?<!\b[a-z])\.(?: |$)| - "


@cache
def _streets() -> list[re.Pattern[str]]:
    ending = "|".join(phrases("address.street_ending"))
    forms = [
        rf"{_NUMBER},? <<address.street_first>>(?: {_WORD}){{1,5}}(?=,| \d|$)",
        _WITH_SUFFIX,
        r"\bp\.? ?o\.? box \d+",
        rf"\b(?:[{_LETTER}-]{{3,30}}|{_WORD} )(?:{ending}) ?\d{{1,4}}[a-z]?\b",
        rf"<<address.street_first>>(?: {_WORD}){{1,4}},? \d{{1,4}}[a-z]?\b",
    ]
    return [pattern(form) for form in forms]


def find_western(message: Message, home: str, *, expected: bool) -> None:
    """`home` is the country that an address with no sign of another is taken to be in."""
    unmarked = pattern(rf"{_NUMBER} {_WORD}(?: {_WORD}){{0,3}}(?=[,\n]| {TAKEN})")
    if _find_list(message, home, expected=expected):
        return
    for form in [*_streets(), unmarked]:
        for street in form.finditer(message.free):
            if TAKEN in message.free[street.start() : street.end()]:
                continue
            place, end = read_place(message, street.end(), home)
            if form is unmarked and not (place.get("city") and (expected or place.keys() & {"postal_code", "region"})):
                continue
            parts = {"line1": _as_written(message.raw[street.start() : street.end()]), **place}
            old = is_old(message, street.start())
            start = street.start() if old else _read_name(message, street.start(), parts)
            message.take(start, end, "ignored" if old else "address", parts, ADDRESS)


def _find_list(message: Message, home: str, *, expected: bool) -> bool:
    """Named houses and Indian addresses start with no numbered street: they are a list that ends in a postal code."""
    lead = pattern(
        r"(?:^|<<address.word>>[^,]{0,40}?(?:<<address.becomes>>|:)) ?"
        if expected
        else r"<<address.word>>[^,]{0,40}?(?:<<address.becomes>>|:) ?"
    )
    for opening in reversed(list(lead.finditer(message.free))):
        first = re.compile(rf"[ ,{TAKEN}]*([^,\n{TAKEN}]{{2,60}})[,\n]").match(message.free, opening.end())
        if not first or any(form.search(message.free, opening.end(), first.end()) for form in _streets()):
            continue
        parts: Parts = {}
        start, line = first.start(1), first
        following = re.compile(r" *([^,\n]{2,60})[,\n]").match(message.free, first.end())
        if following and _is_a_person(message.raw[slice(*first.span(1))]) and re.search(r"\d", following[1]):
            parts["name"], line = message.raw[slice(*first.span(1))], following
        place, end = read_place(message, line.end(), home)
        numbered = any(form.search(message.free, line.start(1), end) for form in _streets()) and home != "IN"
        if not numbered and place.keys() >= {"city", "postal_code"} and not pattern("<<address.stop>>").match(line[1]):
            message.take(
                start,
                end,
                "address",
                parts | {"line1": _as_written(message.raw[slice(*line.span(1))])} | place,
                ADDRESS,
            )
            return True
    return False


def _is_a_person(text: str) -> bool:
    named = re.fullmatch(r"(?:[A-Z][\w'.-]* ){1,3}[A-Z][\w'-]+", text)
    return bool(named) and not any(
        says(key, text.lower()) for key in ("address.stop", "not_products", "address.building")
    )


def read_place(message: Message, start: int, home: str) -> tuple[Parts, int]:
    """What follows the street, read from the right: country, postal code, region, city. Returns where it ends."""
    text = message.free[start : start + 160].replace(TAKEN, ",").replace("\n", ",")
    text = re.sub(r" - (?=\d{6})", "   ", text)
    lead = re.match(r"\.?[ ,]*(?:in )?", text)
    begin = lead.end() if lead else 0
    stop = pattern(f"{_END_OF_SENTENCE}|<<address.stop>>").search(text, begin)
    text = text[: stop.start() if stop else None].rstrip(" ,.")
    parts: Parts = {}
    end = len(text)
    postal = _POSTAL.search(text, begin)
    code_first = postal is not None and not text[begin : postal.start()].strip(" ,")
    after = text[postal.end() :] if postal else ""
    if postal:
        parts["postal_code"] = postal[0].upper()
        # Past the postal code only a country, or the city where the code comes first, is still the address.
        tail = re.match(r" *[^,\d]*(?:,[^,\d]*)?" if code_first else r"[ ,]*[^,\d]*", after)
        after = tail[0] if tail else ""
        text = text[: postal.start()] + " " * len(postal[0]) + after
    rest, country = _strip_last(text, begin, country_codes() | {"us": "US"})
    if postal and not code_first and not country:
        rest, after = text[: postal.start()], ""
    end = postal.end() + len(after.rstrip(" ,")) if postal else end
    # Georgia is a state before it is a country, unless the postal code says otherwise.
    if country == "GE" and home == "US" and len(parts.get("postal_code", "")) != 4:
        rest, country = text, None
    rest, country, region = _read_region(rest, begin, country, parts.get("postal_code"), home)
    segments = [
        _as_written(message.raw[start + s.start() : start + s.end()])
        for s in re.finditer(r"[^, ][^,]*?(?= *,| {2}| *$)", rest)
        if s.start() >= begin
    ]
    if segments and len(segments[-1].split()) <= 4:
        parts["city"] = segments.pop()
        parts |= {"line2": ", ".join(segments)} if segments else {}
    return _with_country(parts, country, region, home, code_first), start + end if parts or region or country else start


def _strip_last(text: str, begin: int, names: dict[str, str]) -> tuple[str, str | None]:
    """The text without the longest of these names that it ends in, and what that name stands for."""
    text = text.rstrip(" ,.")
    for word in list(re.finditer(r"[^ ,]+", text))[-5:]:
        if word.start() >= begin and (name := text[word.start() :]) in names:
            return text[: word.start()].removesuffix("the "), names[name]
    return text, None


def _read_region(
    text: str, begin: int, country: str | None, postal: str | None, home: str
) -> tuple[str, str | None, str | None]:
    candidates = [country] if country else list(dict.fromkeys([home, *WITH_REGIONS]))
    candidates.sort(key=lambda candidate: not (postal and is_postal_code(candidate, postal)))
    for candidate in candidates:
        rest, region = _strip_last(text, begin, regions(candidate))
        # In "5 Fifth Avenue, New York 10001" the name is the city's.
        if region and not rest[begin:].strip(" ,") and text[begin:].strip(" ,") in ("new york", "washington"):
            break
        if region and (candidate in WITH_REGIONS or rest[begin:].strip(" ,")):
            return rest, candidate, region
    return text, country, None


def _with_country(parts: Parts, country: str | None, region: str | None, home: str, code_first: bool) -> Parts:
    postal = parts.get("postal_code")
    if postal and not country:
        distinctive = [found for found in ("GB", "CA") if is_postal_code(found, postal)]
        foreign = "city" in parts and (code_first if home in (*WITH_REGIONS, "GB") else home == "CN")
        # An empty country is asked for. It must not be guessed, since an address abroad needs approval.
        country = distinctive[0] if distinctive else "" if foreign else None
    if postal and not region and "city" in parts and (within := home if country is None else country) in WITH_REGIONS:
        region = region_of(within, postal)
    return parts | ({"region": region} if region else {}) | ({} if country is None else {"country": country})


def _read_name(message: Message, start: int, parts: Parts) -> int:
    """Capitalised words just before the street are the recipient. Returns where the address then starts."""
    offset = max(0, start - 80)
    before = "".join(
        a if b != TAKEN else "," for a, b in zip(message.raw[offset:start], message.free[offset:start], strict=True)
    )
    found = re.search(r"(?:^|[:\n,]|\bto|\bis) *((?:[A-Z][\w'.-]* ){1,3}[A-Z][\w'-]+)(?:[,\n][ ,\n]*| at | )$", before)
    if not (found and _is_a_person(found[1])):
        return start
    parts["name"] = found[1]
    return offset + found.start(1)


def _as_written(text: str) -> str:
    text = text.strip(" ,")
    return re.sub(rf"(?<![\w'])[{_LETTER}]", lambda letter: letter[0].upper(), text) if text.islower() else text
