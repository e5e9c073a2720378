"""Asking a model: Anthropic's and OpenAI's SDKs, or a folder that someone answers by hand."""

from typing import TYPE_CHECKING

from webwitness.exports import lazy_exports

if TYPE_CHECKING:
    from webwitness.models.errors import BudgetSpent as BudgetSpent
    from webwitness.models.errors import InvalidReply as InvalidReply
    from webwitness.models.errors import ModelError as ModelError
    from webwitness.models.errors import Pending as Pending
    from webwitness.models.estimates import estimate_tokens as estimate_tokens
    from webwitness.models.estimates import estimate_usage as estimate_usage
    from webwitness.models.estimates import image_tokens as image_tokens
    from webwitness.models.messages import Image as Image
    from webwitness.models.messages import Message as Message
    from webwitness.models.messages import Model as Model
    from webwitness.models.messages import Reply as Reply
    from webwitness.models.messages import Request as Request
    from webwitness.models.messages import Text as Text
    from webwitness.models.messages import Tool as Tool
    from webwitness.models.messages import ToolCall as ToolCall
    from webwitness.models.options import model_options as model_options
    from webwitness.models.quoting import QUOTING_RULE as QUOTING_RULE
    from webwitness.models.quoting import quote as quote
    from webwitness.models.session import Models as Models
    from webwitness.models.settings import ModelSettings, Price
    from webwitness.models.settings import Spec as Spec
    from webwitness.models.usage import Usage as Usage

# Only these are public. The other names are for the recorder and the verifier.
__all__ = ["ModelSettings", "Price"]

__getattr__ = lazy_exports(
    __name__,
    {
        "errors": ["BudgetSpent", "InvalidReply", "ModelError", "Pending"],
        "estimates": ["estimate_tokens", "estimate_usage", "image_tokens"],
        "messages": ["Image", "Message", "Model", "Reply", "Request", "Text", "Tool", "ToolCall"],
        "options": ["model_options"],
        "quoting": ["QUOTING_RULE", "quote"],
        "session": ["Models"],
        "settings": ["ModelSettings", "Price", "Spec"],
        "usage": ["Usage"],
    },
)
