"""The installed `quartet` command. The app lives in _app, so `ui` and `backend` stay out of site-packages."""

import runpy
import sys
from pathlib import Path


def main() -> None:
    home = Path(__file__).with_name("_app")
    sys.path.insert(0, str(home))
    runpy.run_path(str(home / "app.py"), run_name="__main__")
