"""Prompts as vLLM and vLLM-Omni scripts write them, turned into the requests that the page makes."""
