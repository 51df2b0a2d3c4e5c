"""The model file, and scoring with it."""
