import re
from pathlib import Path

from jinja2 import Environment, meta

from aftercart.graphs.registry import CAPABILITIES
from aftercart.replies.wording import catalogue

ROOT = Path(__file__).parent.parent


def keys(table):
    return {name: keys(value) if isinstance(value, dict) else None for name, value in table.items()}


def test_every_language_has_the_same_entries():
    assert keys(catalogue("en")) == keys(catalogue("zh"))
    on_orders = {name for name, capability in CAPABILITIES.items() if capability.needs == "order"}
    assert set(catalogue("en")["words"]["which"]) == set(catalogue("en")["words"]["cannot"]) == on_orders


def test_every_code_in_the_source_has_a_template():
    sources = [
        path for folder in ("nodes", "graphs", "tools", "src/aftercart/policy") for path in (ROOT / folder).glob("*.py")
    ]
    codes = {code for path in sources for code in re.findall(r'\bcode="(\w+)"', path.read_text(encoding="utf-8"))}
    assert len(codes) > 15 and codes <= set(catalogue("en")["say"])


def test_a_macro_uses_only_those_before_it():
    for language in ("en", "zh"):
        macros = re.findall(r"macro (\w+)\((.*?)endmacro", catalogue(language)["macros"], re.DOTALL)
        later = [
            (name, other)
            for n, (name, body) in enumerate(macros)
            for other, _ in macros[n + 1 :]
            if re.search(rf"\b{other}\(", body)
        ]
        assert len(macros) > 10 and later == []


def test_a_translation_needs_no_fact_that_the_english_does_not():
    environment = Environment()
    environment.filters |= dict.fromkeys(("money", "day", "time", "joined", "postal"), str)

    def facts(language, code):
        book = catalogue(language)
        return meta.find_undeclared_variables(environment.parse(book["macros"] + book["say"][code]))

    assert [code for code in catalogue("en")["say"] if not facts("zh", code) <= facts("en", code)] == []
