"""The space command: assembles a Hugging Face Space, and uploads it or leaves it in a folder."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from backend.errors import Refused
from ui.space import Sdk, assemble, upload


def space(
    sdk: Annotated[Sdk, typer.Argument(help="docker for a GPU; gradio for CPU hardware or engines by URL.")],
    repo: Annotated[
        str | None, typer.Option(metavar="USER/NAME", help="The Space to make or update.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Make a new Space private.")] = False,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write it to this folder.")] = None,
) -> None:
    """Put Quartet on Hugging Face Spaces."""
    if output and not repo:
        assemble(sdk, output)
        print(output)
    elif repo and not output:
        with tempfile.TemporaryDirectory() as folder:
            assemble(sdk, Path(folder))
            print(upload(sdk, Path(folder), repo, private=private))
    else:
        raise Refused("Say where the Space goes: give either --repo USER/NAME or -o FOLDER.")
