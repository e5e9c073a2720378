"""The command-line options that fill in `AgentSettings`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from webwitness.models import model_options
from webwitness_recorder.agents.model.settings import (
    AGENTS,
    DEFAULT_MAX_STEPS,
    DEFAULT_ORACLE_INTERVAL,
    MODES,
    ROLES,
    AgentSettings,
)

_OPTIONS = (
    click.option(
        "--agent",
        type=click.Choice(AGENTS),
        help="What picks the actions. Default: a task's script if it has one, else unified.",
    ),
    click.option(
        "--model",
        metavar="SPEC",
        envvar="WEBWITNESS_MODEL",
        help="anthropic:MODEL, openai:MODEL or handoff:DIR.",
    ),
    click.option(
        "--mode",
        type=click.Choice(MODES),
        metavar="MODE",
        help=f"What the model sees and how it acts: {', '.join(MODES)}. Default: text.",
    ),
    *(
        click.option(f"--{role}-model", metavar="SPEC", help=f"Another model for the {role}.")
        for role in ROLES
    ),
    click.option(
        "--oracle-interval",
        type=int,
        metavar="N",
        help=f"Ask the oracle every N turns (default {DEFAULT_ORACLE_INTERVAL}); 0 for only when stuck.",
    ),
    click.option(
        "--history",
        type=int,
        default=AgentSettings.history,
        metavar="N",
        help=f"Earlier steps that the model sees in full (default {AgentSettings.history}).",
    ),
    click.option(
        "--max-steps",
        type=int,
        metavar="N",
        help=f"Stop a model after N steps (default {DEFAULT_MAX_STEPS}).",
    ),
    click.option("--max-seconds", type=float, metavar="S", help="Stop a model after S seconds on one task."),
    click.option("--max-cost", type=float, metavar="USD", help="Stop a model at this cost on one task."),
    click.option(
        "--stuck-limit",
        type=int,
        default=AgentSettings.stuck_limit,
        metavar="N",
        help=f"Stop after N steps that lead nowhere new (default {AgentSettings.stuck_limit}); 0 for never.",
    ),
    click.option(
        "--normalize-coordinates", is_flag=True, help="The model gives points from 0 to 1000, not pixels."
    ),
    click.option("--success-selector", metavar="CSS", help="End a run once this element shows."),
)


def agent_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = model_options(cache=False)(command)
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def take_settings(options: dict[str, Any]) -> AgentSettings:
    """Move the agent's options out of a command's keyword arguments."""
    return AgentSettings(**{field.name: options.pop(field.name) for field in fields(AgentSettings)})
