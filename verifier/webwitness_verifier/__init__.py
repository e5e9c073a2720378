"""Verify stored runs against frozen rubrics."""

from typing import TYPE_CHECKING

from webwitness.exports import lazy_exports

if TYPE_CHECKING:
    from webwitness_verifier.answer_only import judge_answers
    from webwitness_verifier.audit.auditing import Audit, audit_results
    from webwitness_verifier.audit.tables import print_audit
    from webwitness_verifier.calibration.comparing import calibrate
    from webwitness_verifier.conversions import Conversion
    from webwitness_verifier.correcting import add_correction
    from webwitness_verifier.drafting.drafts import draft_rubrics
    from webwitness_verifier.dry_run import estimate_verification
    from webwitness_verifier.exporting import export_runs
    from webwitness_verifier.freezing import freeze_rubrics
    from webwitness_verifier.importing import import_runs
    from webwitness_verifier.model_judge.settings import JudgeSettings
    from webwitness_verifier.report.writing import Report, write_report
    from webwitness_verifier.rubric_import import import_rubrics
    from webwitness_verifier.rubrics import read_rubric
    from webwitness_verifier.searching import grep_runs
    from webwitness_verifier.tables import print_verification
    from webwitness_verifier.verification import Verification, verify_runs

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
        "answer_only": ["judge_answers"],
        "audit.auditing": ["Audit", "audit_results"],
        "audit.tables": ["print_audit"],
        "calibration.comparing": ["calibrate"],
        "conversions": ["Conversion"],
        "correcting": ["add_correction"],
        "drafting.drafts": ["draft_rubrics"],
        "dry_run": ["estimate_verification"],
        "exporting": ["export_runs"],
        "freezing": ["freeze_rubrics"],
        "importing": ["import_runs"],
        "model_judge.settings": ["JudgeSettings"],
        "report.writing": ["Report", "write_report"],
        "rubric_import": ["import_rubrics"],
        "rubrics": ["read_rubric"],
        "searching": ["grep_runs"],
        "tables": ["print_verification"],
        "verification": ["Verification", "verify_runs"],
    },
)
