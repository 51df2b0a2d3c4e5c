"""Manual pages and shell completions, from the typer app."""
