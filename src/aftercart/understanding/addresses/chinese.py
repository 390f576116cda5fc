"""A Chinese address in one line: "林舟 13600001111 福建省厦门市思明区湖滨路7号"."""

import re

from aftercart.domain.addresses import Address
from aftercart.domain.words import HAN
from aftercart.understanding.addresses.gazetteer import Area, chinese_areas
from aftercart.understanding.addresses.parts import CHINESE_NAME, is_old
from aftercart.understanding.model.examples import ADDRESS
from aftercart.understanding.text import TAKEN, Message
from aftercart.understanding.words import pattern, says

_RUN = rf"(?:(?!<<address.stop>>)[{HAN}a-z\d()#-]){{1,120}}"
_LONGEST_NAME = 12
_MOST_PLACES = 24
_GAP = re.compile("[ ,]*")


def find_chinese(message: Message, home: Address, *, expected: bool) -> None:
    position = 0
    for _ in range(_MOST_PLACES):
        if not (found := _next_start(message, position, expected=expected)):
            break
        start, areas, street_at = found
        end = _end_of_street(message, street_at)
        street = message.low[street_at:end]
        position = max(end, start + 1)
        offered = expected or pattern("<<address.becomes>>[: ]*$").search(message.before(start))
        if not says("address.detail", street) or not (offered or re.search(r"\d", street)):
            # A city alone is an answer to "which city?", and otherwise only talk of a place.
            if not (areas and offered):
                position = start + 1
                continue
            end, street = street_at, ""
        parts = _place(areas, home)
        district = areas[-1][0].district if areas else ""
        written = message.raw[street_at:end]
        if trailing := re.search(r"(?<=[^\d-])[ ,]+(\d{6}) ?$", written):
            parts["postal_code"], written = trailing[1], written[: trailing.start()]
        if street or district:
            parts["line1"] = district + re.sub("[ ,]", "", written)
        if (
            areas
            and (postal := re.search(r"(?<!\d)(?:\d{3}|\d{5,6}) ?$", message.before(start)))
            and parts.get("country") == "TW"
        ):
            parts["postal_code"], start = postal[0].strip(), start - len(postal[0])
        old = is_old(message, start) or re.match("改[成为到]", message.after(end))
        message.take(start, end, "ignored" if old else "address", parts, ADDRESS)


def find_chinese_name(message: Message) -> None:
    """Two or three characters that begin with a surname and stand next to an address or a phone number."""
    edge = rf"[ ,:;\n{TAKEN}]"
    for found in pattern(rf"(?:^|(?<={edge})|(?<=[成为给到是]))({CHINESE_NAME})收?(?={edge}|$)").finditer(message.free):
        neighbours = [m for m in message.mentions if m.kind == "address"]
        adjacent = any(0 <= m.start - found.end() <= 2 or 0 <= found.start() - m.end <= 2 for m in neighbours)
        if adjacent and not says("address.stop", found[1]) and not any("name" in m.value for m in neighbours):
            message.take(*found.span(), "address", {"name": message.raw[slice(*found.span(1))].removesuffix("收")}, "")


def _next_start(message: Message, position: int, *, expected: bool) -> tuple[int, list[list[Area]], int] | None:
    """Where an address starts, the areas that it names in turn, and where its street begins."""
    lead = r"(?:<<address.becomes>>[: ,]*|: *" + ("|^|[ ,]" if expected else "") + ")"
    name = rf"(?:(?!<<address.becomes>>|<<address.stop>>)[{HAN}]){{2,12}}"
    street = rf"(?={name}(?:[路街巷弄村苑]|大道|小区|花园|大厦|公寓)[{HAN}]{{0,3}}\d)"
    bare = pattern(lead + street).search(message.free, position)
    for character in re.finditer(f"[{HAN}]", message.free[position : bare.end() + 1 if bare else None]):
        start = position + character.start()
        areas, end = _read_areas(message.free, start)
        if areas:
            return start, areas, end
    return (bare.end(), [], bare.end()) if bare else None


def _read_areas(text: str, position: int) -> tuple[list[list[Area]], int]:
    read: list[list[Area]] = []
    end = position
    while not (read and read[-1][0].district):
        names = (text[position : position + size] for size in range(_LONGEST_NAME, 1, -1))
        for name in (name for name in names if name in chinese_areas()):
            inside = [area for area in chinese_areas()[name] if not read or any(_within(area, a) for a in read[-1])]
            # 南京路 and 中山大道 are streets, not cities.
            if inside and not re.match("[东西南北中]?(?:[路街]|大[道街学])", text[position + len(name) :]):
                read.append(inside)
                end = position + len(name)
                position = gap.end() if (gap := _GAP.match(text, end)) else end
                break
        else:
            break
    return read, end


def _within(area: Area, outer: Area) -> bool:
    return area.region == outer.region and outer.city in ("", area.city)


def _end_of_street(message: Message, position: int) -> int:
    """Spaces and commas may split an address, so it goes on while each piece looks like part of one."""
    end, piece = position, pattern(rf"[ ,]*({_RUN})")
    while found := piece.match(message.free, end, position + 160):
        is_detail = says("address.detail", found[1]) or re.fullmatch(r"[a-z]?[\d-]{1,9}|.{2,5}[区县]", found[1])
        if (
            not is_detail
            or pattern(f"{CHINESE_NAME}收?").fullmatch(found[1])
            or (end > position and pattern("<<question>>|[寄送发]到").search(found[1]))
        ):
            break
        end = found.end()
    name = pattern(rf"(?<=[号室楼\d])(?:{CHINESE_NAME}收?)$").search(message.free[position:end])
    return position + name.start() if name and not says("address.detail", name[0]) else end


def _place(areas: list[list[Area]], home: Address) -> dict[str, str]:
    if not areas:
        return {}
    candidates = [area for area in areas[-1] if area.city and area.city[:2] == home.city[:2]] or areas[-1]
    if len({area[:2] for area in candidates}) > 1:
        return {}
    area = candidates[0]
    city = home.city if area.city and area.city[:2] == home.city[:2] else area.city
    return {"region": area.region, "city": city, "country": area.country}
