"""A table of questions and answers, as spreadsheets save it."""

import csv
import io
import re
from itertools import islice

from aftercart.domain.words import words
from aftercart.errors import InvalidInput
from aftercart.knowledge.passage import Document, Section

_QUESTION = re.compile(r"\b(?:q|questions?|faq)\b|[问問][题題]|提问|^[问問]$")
_ANSWER = re.compile(r"\b(?:a|answers?|reply|response)\b|答案|回答|回[复覆]|答复|解答|^答$")
_ABOUT_IT = re.compile(r"\b(?:id|no|number|type|category|date|count|by)\b|编号|序号|分类|类型|类别|时间|相似")
_HEADER_WITHIN = 20
_HEADER_LENGTH = 24


def faq_columns(header: list[str]) -> list[tuple[int, int]]:
    """Each question column with its answer column. A table may hold a pair for each language."""
    names = {
        column: name
        for column, cell in enumerate(header)
        if len(name := " ".join(words(cell))) <= _HEADER_LENGTH and not _ABOUT_IT.search(name)
    }
    answers = [column for column, name in names.items() if _ANSWER.search(name)]
    questions = [column for column, name in names.items() if _QUESTION.search(name) and column not in answers]
    return list(zip(questions, answers, strict=True)) if len(questions) == len(answers) else []


def read_table(text: str, name: str) -> Document:
    try:
        delimiter = _delimiter(text)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InvalidInput(f"it is not a valid table ({error}). Check its quotation marks.") from error
    start = next(number for number, (_, row) in enumerate(rows) if faq_columns(row))
    header = rows[start][1]
    columns = faq_columns(header)
    sections: list[Section] = []
    for line, row in rows[start + 1 :]:
        if any(row[max(column for column, cell in enumerate(header) if cell) + 1 :]):
            raise InvalidInput(f"line {line} has more cells than the header. Quote each cell that holds {delimiter!r}.")
        cells = row + [""] * len(header)
        for question, answer in columns if row != header else []:
            if cells[answer]:
                paragraphs = [part.strip() for part in re.split(r"\n\s*\n", cells[answer])]
                sections.append(Section(" ".join(cells[question].split()), paragraphs))
    titles = [filled[0] for _, row in rows[:start] if len(filled := list(filter(None, row))) == 1]
    return Document(next((title.strip("# ") for title in titles if not title.startswith("sep=")), name), sections)


def _delimiter(text: str) -> str:
    """The one that reveals a header. Counting would be misled by the commas in the answers."""
    for line in islice(io.StringIO(text), _HEADER_WITHIN):
        for delimiter in ",;\t|，":
            if faq_columns(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])):
                return delimiter
    raise InvalidInput('it has no header row with one "question" and one "answer" column (or 问题 and 答案).')
