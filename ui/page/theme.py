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
    block_title_text_color="*neutral_800",
    block_title_text_color_dark="*neutral_200",
    block_title_text_weight="600",
    input_background_fill="*neutral_50",
    input_background_fill_dark="#111116",
    input_border_width="1px",
    input_border_color_dark="#33333d",
    input_border_color_focus="*primary_400",
    input_border_color_focus_dark="*primary_400",
    button_border_width="1px",
    button_primary_background_fill="*primary_600",
    button_primary_background_fill_hover="*primary_700",
    button_primary_background_fill_dark="*primary_600",
    button_primary_background_fill_hover_dark="*primary_500",
    button_primary_border_color="*primary_600",
    button_secondary_background_fill="white",
    button_secondary_background_fill_hover="*neutral_100",
    button_secondary_background_fill_dark="#23232b",
    button_secondary_background_fill_hover_dark="#2c2c35",
    button_secondary_border_color_dark="#33333d",
    checkbox_label_background_fill_selected="*primary_50",
    checkbox_label_background_fill_selected_dark="#26264a",
    checkbox_label_border_color_selected="*primary_400",
    checkbox_label_border_color_selected_dark="*primary_400",
)
