"""The formats of `export`. Importing this loads none of them.

Each is a function `(run, folder) -> notes`. It fills the empty folder, and says what the format lacked.
"""

FORMATS = {
    "componentbench": "componentbench:write",
    "online-mind2web-v1": "mind2web:write_v1",
    "online-mind2web-v2": "mind2web:write_v2",
    "runner": "mind2web:write_runner",
    "universal-verifier": "fara:write",
}
