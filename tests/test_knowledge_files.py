"""What becomes of the files in the knowledge folder, before any search."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aftercart.knowledge import folder as limits
from aftercart.knowledge.chunks import MAX_WIDTH, passages
from aftercart.knowledge.folder import Folder
from aftercart.knowledge.passage import Document, Passage, Section, sentences, width
from aftercart.knowledge.windows import other_window
from aftercart.policy.model import Policy

WRAP = ("Help > Do you wrap gifts?", "Yes, for $4.")


@pytest.fixture
def read(tmp_path):
    def read_(name, content, **policy):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Folder(tmp_path, Policy(**policy)).changes()

    return read_


def shown(reading):
    return [(passage.source, passage.text) for passage in reading.passages]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Help.csv", 'question,answer\nDo you wrap gifts?,"Yes, for $4."'),
        ("Help.CSV", "\ufeffQUESTION; Answer \r\n;\r\nDo you wrap gifts?;Yes, for $4.\r\n\r\n"),
        ("x.csv", "sep=;\nHelp;;\n\n序号;问题;答案\n1;Do you wrap gifts?;Yes, for $4."),
        ("sub/Help.tsv", "Question ID\tAnswer\tQuestion\n7\tYes, for $4.\tDo you wrap gifts?"),
        ("x.md", "---\ntitle: 'Help'\ntags: [a]\n---\n## Do you wrap gifts?\nYes,\nfor *$4*."),
        ("x.MD", "\ufeff# Help\r\n\r\n**Do you wrap gifts?**\r\nYes, for ~~$6~~ $4."),
        ("x.md", "#\xa0Help\n\nQ: Do you wrap gifts?\nA: Yes, for $4."),
        ("x.md", "# Help\n\n**Q:** Do you wrap gifts?\n\n**A:** Yes, for $4."),
        ("x.md", "# Help\n\n| Question | Answer |\n|---|---|\n| Do you wrap gifts? | Yes, for $4. |"),
        ("x.txt", "Help\n====\n\nQ1: Do you wrap gifts?\nA1: Yes,\nfor $4."),
        ("Help.txt", "Q: Do you wrap gifts? A: Yes, for $4."),
        ("Help.txt", "Do you wrap gifts?\rYes, for $4."),
        (
            "x.htm",
            "<title>Help</title><style>p {}</style><nav><a>Home</a></nav><script>go()</script><!-- draft -->"
            "<details><summary>Do you wrap gifts?</summary><p>Yes, <b>for</b>&nbsp;$4.</details><footer>©</footer>",
        ),
        ("x.html", "<h1>Help</h1><p hidden>Sent!</p><dl><dt>Do you wrap gifts?<dd>Yes, for $4.</dl>"),
    ],
)
def test_one_answer_as_people_save_it(read, name, content):
    reading = read(name, content)
    assert (shown(reading), reading.problems) == ([WRAP], [])
    assert reading.passages[0].file == name


def test_tables_lists_and_links_read_as_plain_text(read):
    page = """<h1>Help</h1><h2>Rates</h2><p>See <a href="https://example.com/r">the map</a>:</p>
    <table><tr><th>Zone<th>Speed<th>Price<tr><td rowspan=2>East<td>slow<td>$5<tr><td>fast<td>$9</table>
    <ol><li>Pack it<ul><li>tightly</li></ul><li>Post it</ol>"""
    assert read("x.html", page).passages[0].text.splitlines() == [
        "See the map (https://example.com/r):",
        "- East: Speed slow, Price $5",
        "- East: Speed fast, Price $9",
        "1. Pack it",
        "  - tightly",
        "2. Post it",
    ]


def test_a_table_may_hold_both_languages(read):
    reading = read("x.csv", "Question,Answer,问题,答案\nGift wrap?,Yes.,能包装吗？,可以用 PayPal 付包装费。")
    assert [passage.language for passage in reading.passages] == ["en", "zh"]


def test_wrapped_chinese_lines_join_without_a_space(read):
    assert shown(read("x.md", "#帮助\n##运费\n满九十九元\n包邮。")) == [("帮助 > 运费", "满九十九元包邮。")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.csv", "问题,答案\n包邮吗,包邮".encode("gbk"), "not UTF-8"),
        ("x.txt", "Hello there.".encode("utf-16-le"), "not UTF-8"),
        ("x.csv", "sku,price\n1,2", "no header row"),
        ("x.csv", "question,answer\nWrap?,Yes, for $4.", "line 2 has more cells"),
        ("x.csv", "question,answer,\nWrap?,Yes, for $4.", "line 2 has more cells"),
        ("x.csv", 'question,answer\nWrap?,"Yes\nTax?,No', "quotation marks"),
        ("x.tsv", 'question\tanswer\nWrap?\t"Yes\nTax?\tNo', "quotation marks"),
        ("x.pdf", "%PDF", "only Markdown"),
        ("x.md", "# Only a title", "no text"),
        ("x.html", "<div>" * 5000 + "deep", "nested too deeply"),
        ("x.html", "<p>a" * 60_000, "elements"),
        ("x.txt", "a\n" * 110_000, "lines"),
        ("x.md", "Ask {{ returns.days }} of us.", "not a key"),
        ("x.md", "{{ returns.__class__ }}", "not a key"),
        ("x.md", "Send it to {{ returns.address }}.", "cannot be quoted"),
        ("x.md", "{% if sale %}Half price.{% endif %}", "not run as templates"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_and_the_rest_is_read(read, name, content, cause):
    read("Help.txt", "Q: Do you wrap gifts?\nA: Yes, for $4.")
    reading = read(name, content)
    assert shown(reading) == [WRAP]
    [problem] = reading.problems
    assert problem.startswith(name) and cause in problem


def test_links_out_of_the_folder_and_pipes_are_not_read(tmp_path):
    inside, outside = tmp_path / "knowledge", tmp_path / "private"
    inside.mkdir()
    outside.mkdir()
    (outside / "pay.md").write_text("Salaries are secret.")
    (inside / "pay.md").symlink_to(outside / "pay.md")
    (inside / "more").symlink_to(outside)
    (inside / "loop.md").symlink_to(inside / "loop.md")
    os.mkfifo(inside / "pipe.txt")
    reading = Folder(inside, Policy()).changes()
    assert (reading.passages, len(reading.problems)) == ([], 4)


@pytest.mark.parametrize(
    ("limit", "value", "kept", "cause"),
    [("MAX_FILE_BYTES", 10, 1, "larger than"), ("MAX_PASSAGES", 2, 1, "passages"), ("MAX_ENTRIES", 1, 0, "files")],
)
def test_limits(read, monkeypatch, limit, value, kept, cause):
    monkeypatch.setattr(limits, limit, value)
    read("a.txt", "Short.")
    reading = read("b.txt", "One thing.\n\nAnother thing.")
    assert len(reading.passages) == kept
    assert cause in reading.problems[0]


def test_placeholders_quote_the_policy(read):
    text = "Return it within {{returns.window_days}} days. We check refunds over ${{ approval.limits.USD }}."
    reading = read("x.md", text, returns={"window_days": 45})
    assert reading.passages[0].text == "Return it within 45 days. We check refunds over $200."


@pytest.mark.parametrize(
    "text",
    [
        "You can return anything within 14 days.",
        "You have sixty days from delivery to send it back.",
        "We offer a 90-day return policy.",
        "Our return window is two weeks.",
        "Returns are accepted for up to 1 year, and we process them quickly.",
        "Items may be returned within fourteen (14) calendar days.",
        "Exchanges must be requested within 10 business days of delivery.",
        "Return it within 14 days and we will refund you within 5 days.",
        "Try it with our 100-day money-back guarantee.",
        "本店支持七天无理由退货。",
        "签收后15天内可申请退换。",
        "退货期限为十四天。",
        "請在收貨後 7 日內申請退貨。",
        "支持7天无理由退货，退款3天内到账。",
    ],
)
def test_another_window_is_noticed(text):
    assert other_window(Passage(text, "en"), 30)


@pytest.mark.parametrize(
    "text",
    [
        "You can return anything within thirty days.",
        "Returns are processed within 5 business days.",
        "We inspect each return within 2 days.",
        "Refunds for returns take up to 10 days to appear.",
        "Your return label is valid for 14 days.",
        "Uncollected parcels are returned to us after 7 days.",
        "Lamps have a two-year warranty, and you can return them within 30 days.",
        "Delivery takes 3 days. Returns are free.",
        "三十天内可以退货，退款 3 天内到账。",
        "收到退货后 2 天内退款。",
        "下单后 14 天内降价可退差价。",
        "1月5日起退货请寄到新仓库。",
    ],
)
def test_other_spans_are_left_alone(text):
    assert other_window(Passage(text, "en"), 30) is None


def test_a_bare_answer_is_read_with_its_question():
    assert other_window(Passage("14 days.", "en", "How long do I have to return an item?"), 30) == "14 days"
    assert other_window(Passage("About 14 days.", "en", "How long does delivery take?"), 30) is None


def test_a_long_section_overlaps():
    paragraphs = [f"Point {n} is {'very ' * 40}long. It ends with {n}." for n in range(8)]
    first, second, *_ = passages(Document("Help", [Section("Terms", paragraphs)]), "x.md")
    assert second.text.startswith(sentences(first.text)[-1])


@given(
    st.lists(st.lists(st.sampled_from(["word ", "End. ", "包邮", "。", "\n- item ", ":\n"]), max_size=400), max_size=4)
)
def test_chunks_are_bounded_and_lose_nothing(pieces):
    paragraphs = [text for parts in pieces if (text := "".join(parts).strip())]
    texts = [passage.text for passage in passages(Document("Help", [Section("Terms", paragraphs)]), "x.md")]
    assert all(0 < width(text) <= MAX_WIDTH + 2 for text in texts)
    kept = iter("".join(texts))
    assert all(character in kept for character in "".join("".join(paragraphs).split()))


@given(st.text('<>/#*|-,;\t"\n Q:A?问答pli{}', max_size=80), st.sampled_from(["md", "txt", "html", "csv"]))
def test_any_file_gives_passages_or_a_reason(tmp_path, text, suffix):
    folder = tmp_path / suffix
    folder.mkdir(exist_ok=True)
    (folder / f"x.{suffix}").write_text(f"question,answer\n{text}" if suffix == "csv" else text, encoding="utf-8")
    reading = Folder(folder, Policy()).changes()
    assert reading.passages or reading.problems
    assert all(passage.text.strip() for passage in reading.passages)
