"""One run: its identity, making it, and putting it back to work."""
