"""Files of prompts, as people save them."""

import json

import pytest

from backend.errors import Refused
from backend.features.prompts.lines import read_entries

PROMPTS = [{"prompt": "Un café\u2028noir", "modalities": ["image"]}, "A fox", [1, 2]]
LINES = [json.dumps(prompt, ensure_ascii=False) for prompt in PROMPTS]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "jobs.jsonl").write_bytes(text.encode(encoding))
        return read_entries(tmp_path / "jobs.jsonl")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n".join(LINES) + "\r\n\r\n",
        "\r".join(LINES),
        "\n\ufeff".join(LINES),
        "# Monday\n" + ",  \n\n  // later\n\t".join(LINES) + ",",
        json.dumps(PROMPTS),
        json.dumps(PROMPTS, indent=2),
        "\n".join(json.dumps(prompt, indent=2) for prompt in PROMPTS),
    ],
    ids=["clean", "windows", "old mac", "joined", "typed", "a list", "a pretty list", "pretty values"],
)
def test_it_is_read_the_same_however_it_was_saved(read, text):
    assert [(entry.value, entry.problem) for entry in read(text)] == [(prompt, "") for prompt in PROMPTS]


def test_each_prompt_knows_its_line(read):
    entries = read('\n"A"\n# note\n{\n "prompt": "B"\n}\n["C", "D"]\n')

    assert [entry.place for entry in entries] == ["Line 2", "Line 4", "Line 7, item 1", "Line 7, item 2"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("A fox", "at line 2, column 1"),
        ("{'prompt': 'A fox'}", "straight double quotes"),
        ("{“prompt”: “A fox”}", "straight double quotes"),
        ('{"prompt": "A fox"', "at line 2, column 19"),
        ('{"prompt": "A"} {"prompt": "B"}', "Extra data"),
        ('{"prompt": "A", "prompt": "B"}', "given twice"),
        (r'"\ud83d"', "broken character"),
        ("[" * 5000, "nested too deeply"),
        ('{\n  "modalities": [\n    "image"\n  ]\n  "prompt": "A fox"\n}', "at line 6"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_costs_no_other_and_none_of_it_passes_for_a_prompt(read, bad, cause):
    before, broken, after = read(f'"Before"\n{bad}\n"After"\n')

    assert (before.value, after.value) == ("Before", "After")
    assert (broken.line, cause in broken.problem) == (2, True), broken.problem


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (LINES[0], "utf-16", "UTF-8"),
        ('"A"', "utf-16-le", "UTF-8"),
        ('"é"', "cp1252", "UTF-8"),
        ("\n", "ascii", "no prompts"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_whole(read, text, encoding, cause):
    with pytest.raises(Refused, match=cause):
        read(text, encoding)
