"""The runner for machines without a GPU, on the default model's architecture with random weights."""

from PIL import Image

from backend.features.visual import parameters
from backend.features.visual.progress import Timings
from tests.support.visual import ask_for, check_cancel_within_two_steps, make, steps_taken


def test_variations_have_their_size_and_a_seed_makes_one_again(studio, tiny_diffusers):
    with steps_taken() as taken:
        paths = make(studio, "image", model=tiny_diffusers, size="96x64", seed=7, variations=2)
    (again,) = make(
        studio, model=tiny_diffusers, **parameters.options_in(paths[1]).model_dump(exclude_none=True)
    )

    first, second = map(Image.open, paths)
    assert [path.name for path in paths] == ["a-fox-7.png", "a-fox-8.png"]
    assert (first.size, first.info["Comment"]) == ((96, 64), "AI-generated")
    assert first.tobytes() != second.tobytes() == Image.open(again).tobytes()
    assert taken == [(done, 4) for done in range(5)] * 2
    assert Timings(studio.settings.data_dir).estimate(ask_for("image", studio.registry.image(tiny_diffusers)))


def test_steps_are_shown_and_a_cancel_frees_the_model_within_two(studio, tiny_diffusers):
    check_cancel_within_two_steps(studio, "image", steps=50, model=tiny_diffusers, size="768x768")
