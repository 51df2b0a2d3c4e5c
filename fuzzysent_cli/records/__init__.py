"""JSON Lines, tables and platform exports, in and out."""
