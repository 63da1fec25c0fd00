"""Saved voices, and the format that later releases must open."""

import json
import zipfile
from pathlib import Path

import pytest
import soundfile

from backend.errors import Refused
from backend.features.speech.library import MAX_PUBLIC_VOICES, Library
from backend.features.speech.voice import make_sample
from backend.features.speech.voice_file import file_name
from backend.models.registry import Registry
from backend.settings import Settings
from tests.support.speech import CLIP_WORDS

SETTINGS = Settings()
LINEUP = Registry(SETTINGS, has_vllm=True)
NUMBERS = make_sample(SETTINGS, embedding=(0.5,) * 192, consent=True)
# As the first release wrote it. Never update this: it stands for voices on people's disks.
FORMAT_1 = {
    "format": 1,
    "name": "Ada",
    "version": "0" * 64,
    "consented": "2026-12-25T18:00:00Z",
    "transcript": "",
    "embedding": [0.25] * 192,
    "warnings": [],
}
ADAS_FILE = "voices/names/fdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029.json"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home")


@pytest.fixture(scope="module")
def sample(clip):
    return make_sample(SETTINGS, clip, CLIP_WORDS, consent=True)


def names(library):
    return [record.name for record in library.records()]


def exported(tmp_path, record, **members):
    with zipfile.ZipFile(tmp_path / "made.qvoice", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"voice.json": json.dumps(record), **members}.items():
            archive.writestr(name, data)
    return tmp_path / "made.qvoice"


@pytest.mark.parametrize("name", ["Голос 声", "../x", "a/b\\c", "CON", "<b>=", "."])
def test_any_name_is_a_name(library, tmp_path, name):
    record = library.save(name, NUMBERS, SETTINGS)
    assert Library(tmp_path / "home").voice(LINEUP, name.upper()).name == name
    assert all(path.is_relative_to(tmp_path / "home") for path in tmp_path.rglob("*"))
    assert Path(file_name(record)).name == file_name(record)


@pytest.mark.parametrize("name", ["", " \n", "x" * 61, "EN_us-john-medium"])
def test_a_name_must_be_short_and_not_a_stock_voices(library, name):
    with pytest.raises(Refused):
        library.save(name, NUMBERS, SETTINGS)


def test_saving_over_a_name_replaces_the_voice_and_removes_its_clip(library, sample):
    clip = library.clip(library.save("Anna", sample, SETTINGS))
    library.save("ANNA", NUMBERS, SETTINGS)
    assert names(library) == ["ANNA"]
    assert library.voice(LINEUP, "anna").sample.version == NUMBERS.version
    assert not clip.exists()


def test_renaming_keeps_the_voice_and_never_overwrites_another(library, sample):
    library.save("Anna", sample, SETTINGS)
    library.save("Ben", NUMBERS, SETTINGS)
    with pytest.raises(Refused, match="already saved"):
        library.rename("Anna", "ben")
    library.rename("anna", "Ann")
    library.rename("Ben", "BEN")
    assert names(library) == ["Ann", "BEN"]
    assert library.voice(LINEUP, "Ann").sample.clip.is_file()


def test_deleting_removes_every_file_but_a_clip_that_another_name_shares(library, sample, tmp_path):
    for name in ("Anna", "Twin"):
        library.save(name, sample, SETTINGS)
    library.delete("anna")
    assert library.voice(LINEUP, "Twin").sample.clip.is_file()
    library.delete("Twin")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]


def test_voices_belong_to_their_owner(library, tmp_path):
    library.save("Anna", NUMBERS, SETTINGS)
    with pytest.raises(Refused, match="no voice called 'Anna'; choose from en_US"):
        Library(tmp_path / "another").voice(LINEUP, "Anna")


def test_an_export_opens_in_another_library(library, sample, tmp_path):
    library.save("Anna", sample, SETTINGS)
    (tmp_path / "anna.qvoice").write_bytes(library.export("Anna"))
    other = Library(tmp_path / "another")
    with pytest.raises(Refused, match="consent"):
        other.add_exported(tmp_path / "anna.qvoice", SETTINGS, consent=False)
    record = other.add_exported(tmp_path / "anna.qvoice", SETTINGS, consent=True)
    assert (record.name, record.transcript) == ("Anna", CLIP_WORDS)
    assert soundfile.info(other.clip(record)).duration == pytest.approx(
        soundfile.info(sample.clip).duration, abs=0.01
    )
    with pytest.raises(Refused, match="already saved"):
        other.add_exported(tmp_path / "anna.qvoice", SETTINGS, consent=True)


def test_the_first_format_still_opens(library, tmp_path):
    stored = tmp_path / "home" / ADAS_FILE
    stored.parent.mkdir(parents=True)
    stored.write_text(json.dumps(FORMAT_1))
    assert library.voice(LINEUP, "ada").sample.embedding == (0.25,) * 192
    assert (
        Library(tmp_path / "new").add_exported(exported(tmp_path, FORMAT_1), SETTINGS, consent=True).name
        == "Ada"
    )


def test_a_newer_format_is_named_and_left_whole(library, sample, tmp_path):
    record = library.save("Ada", sample, SETTINGS)
    (tmp_path / "home" / ADAS_FILE).write_text(json.dumps({"format": 2, "sound": record.version}))
    library.save("Ben", NUMBERS, SETTINGS)
    assert names(library) == ["Ben"]
    assert library.clip(record).is_file()
    with pytest.raises(Refused, match="newer Quartet"):
        library.voice(LINEUP, "Ada")


@pytest.mark.parametrize(
    ("changes", "members", "cause"),
    [
        ({"format": 2}, {}, "newer Quartet"),
        ({"version": "../../x"}, {}, "damaged"),
        ({"embedding": [1, 2]}, {}, "has 2 numbers"),
        ({"embedding": []}, {}, "not an exported voice"),
        ({"embedding": []}, {"clip.flac": "words"}, "clip.flac is"),
        ({"embedding": []}, {"clip.flac": bytes(21_000_000)}, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_import_is_checked(library, tmp_path, changes, members, cause):
    with pytest.raises(Refused, match=cause):
        library.add_exported(exported(tmp_path, FORMAT_1 | changes, **members), SETTINGS, consent=True)
    assert names(library) == []


def test_a_failed_write_leaves_the_old_voice(library, sample, monkeypatch):
    library.save("Anna", sample, SETTINGS)

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Refused, match="The disk is full"):
        library.save("Anna", NUMBERS, SETTINGS)
    assert library.voice(LINEUP, "Anna").sample.clip.is_file()


def test_a_public_studio_keeps_few_voices(library):
    public = Settings(public=True)
    for number in [*range(MAX_PUBLIC_VOICES), 0]:
        library.save(f"Voice {number}", NUMBERS, public)
    with pytest.raises(Refused, match="delete one"):
        library.save("One more", NUMBERS, public)
