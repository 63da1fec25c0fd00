"""The product, from a request to a stored result. Never imports Gradio."""
