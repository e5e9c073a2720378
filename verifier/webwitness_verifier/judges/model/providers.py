"""The entry points of the judges that are models."""

from functools import partial

from webwitness.models import Spec


def _model(provider: str, argument: str) -> Spec:
    return Spec.parse(f"{provider}:{argument}")


anthropic = partial(_model, "anthropic")
openai = partial(_model, "openai")
handoff = partial(_model, "handoff")
