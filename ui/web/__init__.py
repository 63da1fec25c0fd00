"""The server around the page: who is let in, whose files are whose, and our own routes."""
