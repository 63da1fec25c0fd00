import pytest

from backend.errors import Refused
from backend.features.speech.cast import Choices, pick_of
from backend.features.speech.library import Library
from backend.features.speech.voice import STOCK_VOICES, make_sample
from tests.support.speech import GPU


def test_a_pick_follows_a_renaming_and_no_voice_stands_in_for_a_deleted_one(tmp_path):
    library = Library(tmp_path)
    sample = make_sample(GPU.settings, embedding=(0.5,) * 192, consent=True)
    pick = pick_of("Me", library.save("Me", sample, GPU.settings))
    library.rename("Me", "Myself")
    assert Choices(library).voice(GPU, pick).name == "Myself"
    assert Choices(library).cast(["MYSELF"], {}) == {"MYSELF": pick_of("Myself", sample)}
    library.delete("Myself")
    with pytest.raises(Refused, match="“Me” has been deleted"):
        Choices(library).voice(GPU, pick)


def test_speakers_keep_their_picks_and_the_rest_get_unused_voices(tmp_path):
    first, second, third = STOCK_VOICES
    cast = Choices(Library(tmp_path)).cast(["New", "Anna", "Ben"], {"anna": first, "gone": second})
    assert cast == {"New": second, "Anna": first, "Ben": third}
