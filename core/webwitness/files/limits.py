"""Limits on input, far above real use. They turn a wrong or hostile file into a quick refusal."""

MAX_FILE_BYTES = 512 * 2**20
"""Any file that is read. A browser-use history with its screenshots inside reaches a tenth of this."""

MAX_LIST_BYTES = 64 * 2**20
"""A task list, id file or table of labels, and a workbook once unpacked."""

MAX_DEPTH = 100
"""Lists and objects inside one another, and folders to import."""

MAX_VALUES = 5_000_000
"""The cells of a workbook, and the values of a YAML file once its aliases are expanded."""

MAX_PIXELS = 80_000_000
"""One screenshot: a page 1920 pixels wide and 41,000 tall."""
