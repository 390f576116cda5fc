"""Regions, cities and postal code formats, from Google's address data."""

import re
from functools import cache
from typing import Any, NamedTuple

from i18naddress import load_validation_data

POSTAL_CODE = (
    r"[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}"  # Britain
    r"|[a-z]\d[a-z] ?\d[a-z]\d"  # Canada
    r"|\d{4} ?[a-z]{2}(?= [a-z]{4})"  # the Netherlands
    r"|\d{3,6}(?:-\d{3,4})?"
)
WITH_REGIONS = ("US", "CA", "AU")
_OUTSIDE_THE_MAINLAND = {"香港": "HK", "澳门": "MO", "台湾": "TW"}
_MUNICIPALITIES = ("北京市", "上海市", "天津市", "重庆市")


@cache
def _data(country: str) -> dict[str, Any]:
    try:
        return dict(load_validation_data(country))
    except ValueError:
        return {}


def _column(country: str, name: str) -> list[str]:
    return str(_data(country).get(country, {}).get(name, "")).split("~")


@cache
def regions(country: str) -> dict[str, str]:
    """Each region's code, under its lower-case code and name."""
    codes = _column(country, "sub_keys")
    names = dict(zip(_column(country, "sub_names"), codes, strict=False))
    return {name.lower(): code for name, code in (names | {code: code for code in codes}).items() if name}


def region_of(country: str, postal_code: str) -> str | None:
    prefixes = zip(_column(country, "sub_keys"), _column(country, "sub_zips"), strict=False)
    matching = [code for code, prefix in prefixes if prefix and re.match(prefix, postal_code)]
    return matching[0] if len(matching) == 1 else None


def is_postal_code(country: str, postal_code: str) -> bool:
    form = _column(country, "zip")[0] if country else ""
    return bool(form) and re.fullmatch(form, postal_code) is not None


class Area(NamedTuple):
    region: str
    city: str = ""
    district: str = ""

    @property
    def country(self) -> str:
        return _OUTSIDE_THE_MAINLAND.get(self.region, "CN")


@cache
def chinese_areas() -> dict[str, list[Area]]:
    """Provinces, cities and districts under the names that people write: 浙江省 and 浙江, 杭州市 and 杭州, 西湖区."""
    areas: dict[str, list[Area]] = {}
    for key, entry in _data("CN").items():
        region, *below = key.split("/")[1:] or [""]
        if not region or "--" in key:
            continue
        area = Area(region, region, *below[:1]) if region in _MUNICIPALITIES else Area(region, *below)
        names = {entry["key"], entry.get("name", entry["key"])}
        if not area.district:
            names |= {re.sub("[省市]$", "", name) for name in names if len(name) > 2}
        for name in names:
            areas.setdefault(name, []).append(area)
    return areas
