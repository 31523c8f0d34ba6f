"""The type of `--level`."""

import click

from goengine.engine.level import FULL_STRENGTH, parse_level
from goengine.errors import GoError


def _checked(text: str) -> str:
    try:
        level = parse_level(text)
    except GoError as error:
        raise click.BadParameter(str(error)) from error
    return "auto" if text.strip().lower() == "auto" else level.name if level else FULL_STRENGTH


LEVEL = click.types.convert_type(_checked)
