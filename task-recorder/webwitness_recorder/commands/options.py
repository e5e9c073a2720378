"""The options that the recorder's commands share."""

from functools import partial

import click

from webwitness.cli.options import PATH, Field, SettingsOptions, model_options, option
from webwitness_recorder.agents.model.settings import (
    AGENTS,
    DEFAULT_MAX_STEPS,
    DEFAULT_ORACLE_INTERVAL,
    MODES,
    ROLES,
    AgentSettings,
)

out_option = partial(click.option, "--out", type=PATH, metavar="RUNS", help="The folder for the runs.")
again_option = click.option("--again", is_flag=True, help="Record finished tasks again too.")
headed_option = option("Browser", "--headed", is_flag=True, help="Show the browser.")

agent_options = SettingsOptions(
    "agent",
    "Agent",
    AgentSettings,
    (
        Field(
            "--agent",
            type=click.Choice(AGENTS),
            help="What picks the actions. Default: a task's script if it has one, else unified.",
        ),
        Field(
            "--model",
            metavar="SPEC",
            envvar="WEBWITNESS_MODEL",
            help="anthropic:MODEL, openai:MODEL or handoff:DIR.",
        ),
        Field(
            "--mode",
            type=click.Choice(MODES),
            metavar="MODE",
            help=f"What the model sees and how it acts: {', '.join(MODES)}. Default: text.",
        ),
        *(Field(f"--{role}-model", metavar="SPEC", help=f"Another model for the {role}.") for role in ROLES),
        Field(
            "--oracle-interval",
            type=int,
            metavar="N",
            help=f"Ask the oracle every N turns (default {DEFAULT_ORACLE_INTERVAL}); 0 for only when stuck.",
        ),
        Field(
            "--history",
            type=int,
            metavar="N",
            help=f"Earlier steps that the model sees in full (default {AgentSettings.history}).",
        ),
        Field(
            "--max-steps",
            type=int,
            metavar="N",
            help=f"Stop a model after N steps (default {DEFAULT_MAX_STEPS}).",
        ),
        Field("--max-seconds", type=float, metavar="S", help="Stop a model after S seconds on one task."),
        Field("--max-cost", type=float, metavar="USD", help="Stop a model at this cost on one task."),
        Field(
            "--stuck-limit",
            type=int,
            metavar="N",
            help=f"Stop after N steps that lead nowhere new (default {AgentSettings.stuck_limit}); 0: never.",
        ),
        Field(
            "--normalize-coordinates", is_flag=True, help="The model gives points from 0 to 1000, not pixels."
        ),
        Field("--success-selector", metavar="CSS", help="End a run once this element shows."),
        model_options(cache=False),
    ),
)
