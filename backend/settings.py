"""What a host can set, read from QUARTET_* variables."""

from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from backend.errors import Refused

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class ModelSettings(BaseModel, frozen=True):
    """Replaces one model: QUARTET_VIDEO_MODEL, QUARTET_VIDEO_URL, QUARTET_VIDEO_KEY and so on."""

    model: str | None = None  # a hub name or a folder
    url: HttpUrl | None = None  # a server that is already running
    key: SecretStr | None = None  # that server's API key
    slots: PositiveInt | None = None  # calls at a time
    flags: str = ""  # more words for `vllm serve`


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="QUARTET_",
        env_nested_delimiter="_",
        env_nested_max_split=1,
        env_ignore_empty=True,
        frozen=True,
    )

    data_dir: Folder = platformdirs.user_data_path("quartet")
    cache_dir: Folder = platformdirs.user_cache_path("quartet")
    engine: Literal["auto", "vllm", "cpu"] = "auto"
    max_audio_hours: PositiveFloat = 4
    max_upload_gb: PositiveFloat = 4

    video: ModelSettings = ModelSettings()
    image: ModelSettings = ModelSettings()
    clone: ModelSettings = ModelSettings()
    voxtral: ModelSettings = ModelSettings()
    whisper: ModelSettings = ModelSettings()
    listener: ModelSettings = ModelSettings()
    chat: ModelSettings = ModelSettings()

    def key_for(self, setting: str | None) -> str | None:
        """The API key in a group of model settings. Models do not carry it, so no request holds one."""
        key: SecretStr | None = getattr(self, setting).key if setting else None
        return key.get_secret_value() if key else None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        variable = "_".join(["QUARTET", *map(str, first["loc"])]).upper()
        raise Refused(f"{variable} is not valid ({first['msg']}); correct it or unset it.") from error
