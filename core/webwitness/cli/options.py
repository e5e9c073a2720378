"""The options that several commands share, and help by topic. Importing this loads nothing heavy."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from webwitness.batches.settings import Batch
from webwitness.errors import InputError

if TYPE_CHECKING:
    from webwitness.models.settings import ModelSettings

Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
POSITIVE = click.FloatRange(min=0, min_open=True)
_FROM_0, _FROM_1 = click.IntRange(min=0), click.IntRange(min=1)


class TopicOption(click.Option):
    def __init__(self, *names: Any, topic: str, **details: Any) -> None:
        super().__init__(*names, **details)
        self.topic = topic


class TopicCommand(click.Command):
    """Its help has a section for each topic."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics: dict[str, list[tuple[str, str]]] = {"Options": []}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
                topics.setdefault(getattr(param, "topic", "Options"), []).append(row)
        for topic, rows in topics.items():
            with formatter.section(topic):
                formatter.write_dl(rows)


def option(topic: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    """`click.option`, shown under `topic` by a `TopicCommand`."""
    return click.option(*names, cls=TopicOption, topic=topic, **details)


class Field:
    """An option that sets one field of some settings: by default, the field of the same name."""

    def __init__(self, flag: str, name: str = "", **details: Any) -> None:
        self.flag, self.details = flag, details
        self.name = name or flag.removeprefix("--").replace("-", "_")


@dataclass(frozen=True)
class SettingsOptions:
    """A decorator. The command gets these options as one argument, `name`, which `build` makes."""

    name: str
    topic: str
    build: Callable[..., object]
    fields: Sequence["Field | SettingsOptions"]

    def __call__(self, command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(*args: Any, **given: Any) -> Any:
            settings = self._take(given)
            return command(*args, **given, **{self.name: settings})

        return self._declare(with_settings)

    def _declare(self, command: Command) -> Command:
        for field in reversed(self.fields):
            if isinstance(field, Field):
                declare = option(self.topic, field.flag, f"{self.name}_{field.name}", **field.details)
                command = declare(command)
            else:
                command = field._declare(command)
        return command

    def _take(self, given: dict[str, Any]) -> object:
        values = {}
        for field in self.fields:
            value = given.pop(f"{self.name}_{field.name}") if isinstance(field, Field) else field._take(given)
            if value is not None:
                values[field.name] = value
        return self.build(**values)


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, for scripts.")
browser_option = option(
    "Browser", "--browser", metavar="PATH", help="The Chrome or Chromium to use. Also WEBWITNESS_BROWSER."
)
split_option = click.option("--split", metavar="NAME", help="The split of an hf: dataset.")


def _batch(task_ids_file: Path | None = None, **values: Any) -> Batch:
    from webwitness.tasks.readers.ids import read_ids

    return Batch(**values, task_ids=read_ids(task_ids_file) if task_ids_file else None, progress_bar=True)


def _batch_field(flag: str, metavar: str, **details: Any) -> Field:
    return Field(flag, metavar=metavar, envvar=f"WEBWITNESS_{Field(flag).name.upper()}", **details)


batch_options = SettingsOptions(
    "batch",
    "Batch",
    _batch,
    (
        _batch_field(
            "--concurrency",
            "N",
            type=_FROM_1,
            help="Tasks at a time (default 1; the local judge takes up to 4).",
        ),
        _batch_field("--limit", "N", type=_FROM_1, help="Only the first N tasks."),
        _batch_field("--task-ids-file", "FILE", type=PATH, help="Only the tasks whose ids this file lists."),
        _batch_field("--repeats", "N", type=_FROM_1, help="N attempts at each task, named ID, ID@2, ID@3, …"),
        _batch_field(
            "--time-limit", "SECONDS", type=POSITIVE, help="End a task as an error after this long."
        ),
        _batch_field("--ray-address", "ADDRESS", help="Run the tasks on this Ray cluster."),
    ),
)

_MODEL_FIELDS = (
    Field(
        "--base-url",
        metavar="URL",
        help="The model's server. Default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL.",
    ),
    Field("--parallel-calls", type=_FROM_1, metavar="N", help="Model calls at one time.  [default: 8]"),
    Field(
        "--model-timeout",
        "timeout",
        type=POSITIVE,
        metavar="SECONDS",
        help="How long a model may stay silent.  [default: 600]",
    ),
    Field(
        "--model-retries",
        "retries",
        type=_FROM_0,
        metavar="N",
        help="Tries after a failed call.  [default: 4]",
    ),
    Field("--max-output-tokens", type=_FROM_1, metavar="N", help="The longest reply, thinking included."),
    Field(
        "--model-option",
        "extra",
        multiple=True,
        metavar="KEY=VALUE",
        help="A field for each request: reasoning_effort=low.",
    ),
    Field(
        "--price",
        "prices",
        multiple=True,
        metavar="[MODEL=]IN,OUT",
        envvar="WEBWITNESS_PRICE",
        help="Dollars per million tokens, to count cost. A third number prices cached tokens.",
    ),
    Field("--budget-usd", type=POSITIVE, metavar="X", help="Stop before spending more. Needs --price."),
    Field("--budget-tokens", type=_FROM_0, metavar="N", help="Stop before using more tokens."),
    Field("--budget-calls", type=_FROM_0, metavar="N", help="Stop before making more calls."),
)
_CACHE_FIELDS = (
    Field(
        "--cache-dir",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Where replies are kept. Default: .model-cache in the output folder.",
    ),
    Field("--cache/--no-cache", "cache", default=None, help="Reuse and keep replies.  [default: cache]"),
)


def model_options(*, cache: bool = True) -> SettingsOptions:
    fields = (*_MODEL_FIELDS, *(_CACHE_FIELDS if cache else ()))
    return SettingsOptions("model_settings", "Model calls", _model_settings, fields)


def _model_settings(prices: Sequence[str], extra: Sequence[str], **values: Any) -> "ModelSettings":
    from webwitness.models.settings import ModelSettings, Price

    pairs = (text.rpartition("=") for text in prices)
    by_model = {model.strip(): Price.parse(price) for model, _, price in pairs}
    return ModelSettings(**values, prices=by_model, extra=_request_fields(extra))


def _request_fields(pairs: Sequence[str]) -> dict[str, Any]:
    import orjson

    fields = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise InputError(f"--model-option {pair!r}: write KEY=VALUE")
        try:
            fields[key] = orjson.loads(value)
        except orjson.JSONDecodeError as error:
            if value.startswith(("{", "[")):
                raise InputError(f"--model-option {key}: not valid JSON: {error.msg}") from None
            fields[key] = value
    return fields
