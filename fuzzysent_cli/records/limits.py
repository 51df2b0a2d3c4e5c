"""The largest input that is read. Past these, a record is refused at once."""

MAX_LINE_BYTES = 16 << 20
MAX_TEXT_CHARACTERS = 100_000
MAX_NESTING = 200
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_WORKBOOK_BYTES = 1 << 30

LINE_TOO_LONG = f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB a line; split or shorten it"
NESTED_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels; flatten it"
