"""An export's address, whether it has a column for each part or one for the whole."""

import re
from collections.abc import Mapping
from functools import cache

from i18naddress import get_validation_rules

from aftercart.domain.addresses import country_code
from aftercart.domain.words import is_han

_RECIPIENT = re.compile(r"([^,，]{1,20}?) ?[,，] ?((?:\+?86-?)?[\d*-]{7,20}) ?[,，] ?")
_POSTAL_CODE = re.compile(r"\s*(?:[(（](\d{6})[)）]|[,，]\s*(\d{6}))$")
_CITIES = "(?:北京|上海|天津|重庆)"
_AREA = re.compile(
    rf"(?:({_CITIES})市?\s*(?:{_CITIES}市?|市辖区)?|(\S{{2,7}}?(?:省|自治区|特别行政区))\s*(\S{{1,9}}?(?:市|自治州|地区|盟)|\S+(?=\s))?)\s*"
)


def address_in(cells: Mapping[str, str], usual_country: str) -> dict[str, str]:
    parts = {it: cells.get(it, "") for it in ("name", "phone", "line1", "line2", "city", "region", "postal_code")}
    if whole := cells.get("address"):
        parts |= {name: value for name, value in _parts_of(whole).items() if value}
    elif is_han(parts["line1"]):
        # Some exports repeat the province and the city in the street's column.
        street = parts["line1"].removeprefix(parts["region"]).lstrip().removeprefix(parts["city"]).lstrip()
        district = cells.get("district", "")
        parts["line1"] = district + (
            street if street.startswith(district) and district else parts["line1"]
        ).removeprefix(district)
    elif district := cells.get("district", ""):
        parts["line2"] = f"{parts['line2']} {district}".strip()
    country = country_code(cells.get("country") or usual_country)
    return parts | {"country": country, "postal_code": _with_zeros(parts["postal_code"], country)}


def _parts_of(whole: str) -> dict[str, str]:
    """Only a Chinese address has marks to split it by. Any other stays whole."""
    parts = {}
    if is_han(whole) and (found := _RECIPIENT.match(whole)):
        parts["name"], parts["phone"], whole = found[1], re.sub(r"^\+?86-?", "+86", found[2]), whole[found.end() :]
    if is_han(whole) and (found := _POSTAL_CODE.search(whole)):
        code, whole = found[1] or found[2], whole[: found.start()]
        parts["postal_code"] = code * (code != "000000")
    if found := _AREA.match(whole):
        city = f"{found[1]}市" if found[1] else found[3] or ""
        parts["region"], parts["city"], whole = (
            found[2] or city,
            city,
            re.sub(r"(?<=[^\x00-\x7f]) +|null *", "", whole[found.end() :]),
        )
    return parts | {"line1": whole}


def _with_zeros(code: str, country: str) -> str:
    """A spreadsheet drops them from the front of a number. Where codes have one length, they can be put back."""
    return code.zfill(length) if code.isdecimal() and len(code) + 2 >= (length := _digits_in(country)) else code


@cache
def _digits_in(country: str) -> int:
    try:
        forms = get_validation_rules({"country_code": country}).postal_code_matchers[:1]
    except ValueError:
        return 0
    return min((length for form in forms for length in range(3, 8) if form.match("1".zfill(length))), default=0)
