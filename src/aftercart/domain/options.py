"""One spelling for each size and colour, so that "large" finds L and 蓝色 finds blue."""

import re

from aftercart.domain.words import words

SIZES = {
    "xxs": ("2xs",),
    "xs": ("extra small", "x small"),
    "s": ("small", "小号", "小码"),
    "m": ("medium", "中号", "中码"),
    "l": ("large", "大号", "大码"),
    "xl": ("extra large", "x large", "加大号", "加大码", "加大"),
    "xxl": ("2xl", "xx large", "double xl"),
    "xxxl": ("3xl",),
    "xxxxl": ("4xl",),
}
"""Smallest first."""
COLOURS = {
    "black": ("黑",),
    "white": ("白",),
    "grey": ("gray", "灰"),
    "red": ("红",),
    "orange": ("橙", "橘"),
    "yellow": ("黄",),
    "green": ("绿",),
    "blue": ("蓝",),
    "navy": ("藏青", "藏蓝"),
    "purple": ("紫",),
    "pink": ("粉", "粉红"),
    "brown": ("棕", "咖啡"),
    "beige": ("米",),
    "khaki": ("卡其",),
    "gold": ("金",),
    "silver": ("银",),
}
UNITS = {
    "ml": ("毫升",),
    "l": ("litre", "litres", "liter", "liters", "升"),
    "gb": ("gig", "gigs"),
    "tb": ("t",),
    "cm": ("厘米",),
    "m": ("米",),
    "kg": ("公斤",),
    "oz": ("ounce", "ounces"),
    "inch": ("inches", "英寸", "寸"),
}
RELATIVE = ("larger", "smaller", "largest", "smallest", "cheapest")
"""Wishes that are worked out from the variants. The first two may be followed by a number of steps."""

SPELLINGS = {spelling: name for name, others in (SIZES | COLOURS).items() for spelling in (name, *others)}
_UNIT_SPELLINGS = {spelling: name for name, spellings in UNITS.items() for spelling in spellings}


def canonical(value: str) -> str:
    plain = re.sub(r"(?<=\d) (?=[^\d])", "", " ".join(words(re.sub(r"(?<=\d)\.(?=\d)", "p", value))))
    plain = re.sub(r"(?<=\d)[^\dp]+$", lambda unit: _UNIT_SPELLINGS.get(unit[0], unit[0]), plain)
    bare = re.sub(r"^size | ?[色码号]$", "", plain)
    return SPELLINGS.get(plain) or SPELLINGS.get(bare, bare)


def magnitude(value: str) -> float | None:
    """Where a value stands among others of its option, if they can be put in order."""
    if (name := canonical(value)) in SIZES:
        return float(list(SIZES).index(name))
    found = re.search(r"(\d+(?:\.\d+)?) ?([a-z]*)", value.lower())
    return float(found[1]) * (1000 if found[2] in ("l", "kg", "tb") else 1) if found else None
