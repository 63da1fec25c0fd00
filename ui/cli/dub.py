"""The `dub` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from backend.errors import Refused
from backend.features.speech.cast import Choices
from backend.features.speech.dub import video_to_dub, voice_clips
from backend.features.speech.manuscript import timed_script
from backend.features.speech.request import Options, check_options, speech_request
from backend.features.speech.script import NARRATOR, fold, parse_script
from backend.features.speech.voice import cloned_voice, make_sample
from backend.features.transcription import options as hearing
from backend.features.transcription.captioning import from_files, translation_of, translator
from backend.media.captions.document import DOCUMENTS, read_documents
from backend.media.captions.reader import read_captions
from backend.media.text_language import language_of
from backend.media.transcript import Transcript
from backend.studio import LOCAL, Studio
from ui.cli import jobs, speak


def dub(
    video: Annotated[Path, Argument(help="Its picture is copied as it is.")],
    captions: Annotated[
        Path | None, Argument(help="An SRT or VTT file. Default: transcribe the video.")
    ] = None,
    *,
    out: Annotated[
        Path, Option("-o", "--output", help="An .mp4, .mov or .mkv file. Its SRT goes beside it.")
    ],
    to: Annotated[str, Option(metavar="LANGUAGE", help="Translate first.")] = "",
    voice: Annotated[list[str] | None, Option(help=speak.VOICE_HELP)] = None,
    clone: Annotated[
        bool, Option("--clone", help="Clone the other speakers. You confirm that they consent.")
    ] = False,
    lexicon: speak.LexiconFile = None,
    track: Annotated[int | None, Option(help="The audio track, from 1.")] = None,
    check: speak.Check = True,
    strict: speak.Strict = False,
) -> None:
    """Speak a video's captions over it, at their times."""
    registry, language = jobs.registry(), hearing.language_code(to)
    source, options = (
        video_to_dub(video, registry.settings, track),
        Options(check=check, format=out.suffix[1:].lower(), language=language),
    )
    check_options(options, source)
    sources = [video, *filter(None, [captions])]
    beside = out.with_suffix(".dub.srt" if jobs.is_among(out.with_suffix(".srt"), sources) else ".srt")
    wanted = speak.wanted_files(out, options.format, beside, sources)
    by_whisper = language == "en" and not captions and bool(registry.chat().obstacle)
    if language and not by_whisper:
        translator(registry)
    if clone:
        registry.clone().required()
    original = Transcript("", source.seconds or 0, read_captions(captions)) if captions else None
    with jobs.open_studio() as studio, studio.data.temporary_folder() as scratch:
        heard = hearing.Options(track=track, speakers="auto", translate=by_whisper)
        original = original or _captions(studio, from_files([video], heard, registry))
        if not original.segments:
            raise Refused(f"No speech was found in {video.name}, so there is nothing to dub.")
        said = (
            _captions(studio, translation_of(video.stem, original, language, registry))
            if language and not by_whisper
            else original
        )
        script, library = timed_script(said.segments), studio.voices(LOCAL)
        main, cast = speak.voices(voice or [], None, library, registry)
        speakers, named = parse_script(script).speakers, set(map(fold, cast))
        clips = voice_clips(source, original.segments, Path(scratch)) if clone else {}
        choices = Choices(library, language=language or language_of(said.text))
        for speaker, pick in ({NARRATOR: choices.stock[0]} | choices.cast(speakers, {})).items():
            if speaker in speakers and fold(speaker) not in named:
                sample = (
                    make_sample(studio.settings, clips[speaker], consent=True) if speaker in clips else None
                )
                cast[speaker] = (
                    cloned_voice(registry, sample, speaker or video.name)
                    if sample
                    else main or choices.voice(registry, pick)
                )
        request = speech_request(
            registry,
            script,
            cast.pop(NARRATOR, None),
            cast,
            options,
            speak.lexicon_of(studio, lexicon),
            video=source,
        )
        speak.deliver(studio, request, wanted, strict)


def _captions(studio: Studio, request: object) -> Transcript:
    return read_documents(studio.file(jobs.follow(studio, request).id, DOCUMENTS, LOCAL))[0].transcript
