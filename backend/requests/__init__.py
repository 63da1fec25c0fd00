"""Loose input in; a frozen, valid request or a refusal out."""
