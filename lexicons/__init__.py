"""The word lists that ship with fsent; README.md gives their sources and licences."""
