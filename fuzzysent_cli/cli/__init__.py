"""The commands: options in, one library call, records out."""
