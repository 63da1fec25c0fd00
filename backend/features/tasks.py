"""One straight-line async function for each kind of job, found by its request's type."""

from backend.features.catalogue import Download, download
from backend.features.clip.request import NarratedClip
from backend.features.clip.staging import ClipPreview, preview_clip
from backend.features.clip.task import produce
from backend.features.prompts.completion import Completion
from backend.features.prompts.speech import SpokenTokens
from backend.features.prompts.task import complete, speak_tokens, transcribe_hinted
from backend.features.prompts.transcript import HintedTranscription
from backend.features.saving import SaveBrand, SaveVoice, save_brand, save_voice
from backend.features.speech.design import VoiceDesign, design
from backend.features.speech.dubbing import Dubbing, dub
from backend.features.speech.inspection import Inspection, inspect
from backend.features.speech.references import transcribe_reference
from backend.features.speech.request import SpeechRequest
from backend.features.speech.task import speak
from backend.features.speech.voice import ReferenceRequest
from backend.features.transcription.captioning import Captioning
from backend.features.transcription.cut import Cut, cut
from backend.features.transcription.live import LiveHearing, hear_live
from backend.features.transcription.preview import CaptionPreview, preview_caption
from backend.features.transcription.question import Question, answer
from backend.features.transcription.request import Transcription
from backend.features.transcription.task import caption, transcribe
from backend.features.transcription.text_cut import TextCut, cut_by_text
from backend.features.visual.edit import ImageEdit
from backend.features.visual.edit_task import edit
from backend.features.visual.expansion import Expansion, expand
from backend.features.visual.generation import Generation
from backend.features.visual.pan_zoom import PanZoom, pan_and_zoom
from backend.features.visual.task import generate
from backend.jobs.work import Tasks

TASKS: Tasks = {
    Generation: generate,
    ImageEdit: edit,
    VoiceDesign: design,
    Download: download,
    PanZoom: pan_and_zoom,
    Expansion: expand,
    NarratedClip: produce,
    ClipPreview: preview_clip,
    CaptionPreview: preview_caption,
    SpeechRequest: speak,
    ReferenceRequest: transcribe_reference,
    Transcription: transcribe,
    Captioning: caption,
    LiveHearing: hear_live,
    Cut: cut,
    TextCut: cut_by_text,
    Dubbing: dub,
    SaveVoice: save_voice,
    SaveBrand: save_brand,
    Inspection: inspect,
    Question: answer,
    Completion: complete,
    SpokenTokens: speak_tokens,
    HintedTranscription: transcribe_hinted,
}
