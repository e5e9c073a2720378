"""Verify stored runs against frozen rubrics."""

from typing import TYPE_CHECKING

from webwitness.exports import lazy_exports

if TYPE_CHECKING:
    from webwitness_verifier.audit.auditing import Audit, audit_results
    from webwitness_verifier.audit.grep import grep_runs
    from webwitness_verifier.calibration.comparing import calibrate
    from webwitness_verifier.commands.printing.audit import print_audit
    from webwitness_verifier.commands.printing.verification import print_verification
    from webwitness_verifier.formats.conversions import Conversion
    from webwitness_verifier.formats.exporting import export_runs
    from webwitness_verifier.formats.importing import import_runs
    from webwitness_verifier.judges.model.settings import JudgeSettings
    from webwitness_verifier.report.writing import Report, write_report
    from webwitness_verifier.results.correct import add_correction
    from webwitness_verifier.rubrics.drafting.drafts import draft_rubrics
    from webwitness_verifier.rubrics.freezing import freeze_rubrics
    from webwitness_verifier.rubrics.importing import import_rubrics
    from webwitness_verifier.rubrics.reading import read_rubric
    from webwitness_verifier.verify.answer_only import judge_answers
    from webwitness_verifier.verify.estimate import estimate_verification
    from webwitness_verifier.verify.verifying import Verification, verify_runs

__all__ = [
    "Audit",
    "Conversion",
    "JudgeSettings",
    "Report",
    "Verification",
    "add_correction",
    "audit_results",
    "calibrate",
    "draft_rubrics",
    "estimate_verification",
    "export_runs",
    "freeze_rubrics",
    "grep_runs",
    "import_rubrics",
    "import_runs",
    "judge_answers",
    "print_audit",
    "print_verification",
    "read_rubric",
    "verify_runs",
    "write_report",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "verify.answer_only": ["judge_answers"],
        "audit.auditing": ["Audit", "audit_results"],
        "commands.printing.audit": ["print_audit"],
        "calibration.comparing": ["calibrate"],
        "formats.conversions": ["Conversion"],
        "results.correct": ["add_correction"],
        "rubrics.drafting.drafts": ["draft_rubrics"],
        "verify.estimate": ["estimate_verification"],
        "formats.exporting": ["export_runs"],
        "rubrics.freezing": ["freeze_rubrics"],
        "formats.importing": ["import_runs"],
        "judges.model.settings": ["JudgeSettings"],
        "report.writing": ["Report", "write_report"],
        "rubrics.importing": ["import_rubrics"],
        "rubrics.reading": ["read_rubric"],
        "audit.grep": ["grep_runs"],
        "commands.printing.verification": ["print_verification"],
        "verify.verifying": ["Verification", "verify_runs"],
    },
)
