"""Colours and type. The fonts are Gradio's own copies, so the page calls no other site."""

import gradio as gr
from gradio.themes import LocalFont

THEME = gr.themes.Base(
    primary_hue="indigo",
    secondary_hue="indigo",
    neutral_hue="zinc",
    radius_size="lg",
    # Its copy of weight 600 has no Latin letters.
    font=[LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif"],
    font_mono=[LocalFont("IBM Plex Mono"), "ui-monospace", "monospace"],
).set(
    body_background_fill="#f6f6f8",
    body_background_fill_dark="#0f0f13",
    body_text_color_subdued="*neutral_500",
    body_text_color_subdued_dark="*neutral_400",
    block_background_fill="white",
    block_background_fill_dark="#19191f",
    block_border_color_dark="#2c2c35",
    border_color_primary_dark="#2c2c35",
    input_background_fill="*neutral_50",
    input_background_fill_dark="#111116",
    input_border_color="*neutral_300",
    input_border_color_dark="#33333d",
    button_primary_background_fill="*primary_600",
    button_primary_background_fill_dark="*primary_600",
    checkbox_label_background_fill_selected="*primary_50",
    checkbox_label_background_fill_selected_dark="#26264a",
)
