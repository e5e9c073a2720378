"""The verifier's commands. They import what they need only when they run."""

from webwitness_verifier.commands.audit import audit, correct
from webwitness_verifier.commands.calibrate import calibrate
from webwitness_verifier.commands.convert_commands import export, import_
from webwitness_verifier.commands.grep import grep
from webwitness_verifier.commands.report import report
from webwitness_verifier.commands.rubric import rubric
from webwitness_verifier.commands.verify import verify

__all__ = ["audit", "calibrate", "correct", "export", "grep", "import_", "report", "rubric", "verify"]
