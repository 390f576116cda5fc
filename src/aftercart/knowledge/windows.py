"""Finds where a document states a return window that is not the policy's."""

import re
from collections.abc import Iterator

from aftercart.knowledge.passage import Passage, sentences
from aftercart.knowledge.terms import fold

_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_ONES += ["thirteen", "fourteen", "fifteen"]
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100}
_ENGLISH = {word: value for value, word in enumerate(_ONES, start=1)} | _TENS | {"a": 1}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "半": 0.5}
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_DAYS |= {"小时": 1 / 24, "天": 1, "日": 1, "周": 7, "星期": 7, "月": 30, "年": 365}

_NUMBER = "|".join(_ENGLISH)
_SPAN = re.compile(
    rf"\b(?P<n>\d{{1,4}}|(?:(?:{'|'.join(_TENS)})[ -])?(?:{_NUMBER}))(?: \(\d+\))?\)?[ -]?"
    r"(?P<kind>calendar |business |working |full )?(?P<unit>hour|day|week|month|year)s?\b"
    r"|(?<![\d月])(?P<zn>\d{1,4}|[一二两三四五六七八九十百半]{1,5}) ?个?"
    r"(?P<zkind>自然|工作)?(?P<zunit>小时|天|日|周|星期|(?<=个)月|年)",
    re.ASCII,
)
_MARK = "§"
_RETURN = r"(?:\breturn(?:s|ed|ing|able)?\b|\bexchang\w+|\b(?:sen[dt]|bring|mail|ship|take) (?:\w+ ){0,3}back\b)"
_CLAUSE = r"[^,;.]"
_STATES_WINDOW = re.compile(
    "|".join(
        [
            rf"{_RETURN}[^;.]{{0,90}}\b(?:within|up to|for|after|later than|older than|beyond|in the first) §",
            rf"\b(?:within|have|get|you|allow|after|than) (?:up to )?§[^;.]{{0,60}}{_RETURN}",
            rf"§,? (?:[\w-]+,? ){{0,2}}(?:{_RETURN}|money[- ]back|refund (?:policy|window|period))",
            rf"\b(?:returns?|exchanges?|refund) (?:window|period|policy|deadline|limit){_CLAUSE}{{0,30}}§",
            r"\b(?:returns|exchanges) ?: ?§",
            r"\b(?:request|ask for|for) a (?:full )?refund within §",
            r"§(?:之?内|以内|之?后|以上)?,?[^,;。]{0,12}(?:无理由|退货|换货|退换|包退|包换|[可能]退(?![差款还])|寄回)",
            r"(?:退货|换货|退换|无理由)[^,;。]{0,4}(?:期限|期|时限|有效期|[须需请应]在|:)[^,;。]{0,10}§",
        ]
    )
)
# Spans that are about the shop's own speed, a warranty or a courier, even though a return is mentioned nearby.
_OTHER_SPAN = re.compile(
    r"\b(?:process|inspect|issu|credited|refunded|repl(?:y|i)|respond|dispatch|repair|warrant|guaranteed|collect|"
    r"unclaimed|uncollected|to sender|label|we (?:will )?(?:refund|ship|send|email|pay)|takes?\b(?! \w+ back)|"
    r"once we|(?:we|after) receiv(?:e|ing) (?:your|the) return|in stock|to stock|your call|reach(?:es)? us)"
    r"|到账|处理|审核|发出|保修|质保|维修|回复|取件|验收|收到退|申请通过"
)
_ABOUT_RETURNS = re.compile(r"\b(?:returns?|exchanges?)\b|退货|换货|退换")
_ASKS_WINDOW = re.compile(
    r"window|period|deadline|time limit|how long (?:do|can) i|how many days|期限|时限|多久内|[几少]天"
)
_FROM_DELIVERY = re.compile(
    r"§ (?:of|from|after) (?:the )?(?:delivery|receipt|purchase)|(?:签收|收货|收到货)[^,。]{0,4}§"
)


def other_window(passage: Passage, window_days: int | None) -> str | None:
    """The words that state another window, if any do."""
    return next((words for words, days in _stated(passage) if days != window_days), None)


def _stated(passage: Passage) -> Iterator[tuple[str, float]]:
    if not _SPAN.search(fold(f"{passage.heading} {passage.text}")):
        return
    heading = fold(passage.heading)
    on_returns = bool(_ABOUT_RETURNS.search(heading))
    asked = on_returns and bool(_ASKS_WINDOW.search(heading)) and not _OTHER_SPAN.search(heading)
    # A heading that asks "Can I return it after 60 days?" states nothing.
    claims = sentences(passage.text) if heading.endswith(("?", "吗")) else [heading, *sentences(passage.text)]
    for sentence in map(fold, claims):
        for span in _SPAN.finditer(sentence):
            before, after = sentence[: span.start()], sentence[span.end() :]
            marked = _SPAN.sub("…", before) + _MARK + _SPAN.sub("…", after)
            clause = next(part for part in re.split(r"[,;。]| and | but ", marked) if _MARK in part)
            working = (span["kind"] or span["zkind"] or "").strip() in ("business", "working", "工作")
            if (
                (on_returns or _ABOUT_RETURNS.search(clause))
                and _FROM_DELIVERY.search(marked)
                and not _OTHER_SPAN.search(clause)
            ):
                yield span[0], -1 if working else _days(span)
            elif (asked or _STATES_WINDOW.search(marked)) and not working and not _OTHER_SPAN.search(clause):
                yield span[0], _days(span)


def _days(span: re.Match[str]) -> float:
    number, unit = span["n"] or span["zn"], span["unit"] or span["zunit"]
    if number.isdecimal():
        return int(number) * _DAYS[unit]
    if span["n"]:
        return sum(_ENGLISH[word] for word in re.split("[ -]", number)) * _DAYS[unit]
    total = digit = 0.0
    for character in number:
        if character in "十百":
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
        else:
            digit = _DIGITS[character]
    return (total + digit) * _DAYS[unit]
