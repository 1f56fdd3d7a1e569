"""The `tilery` command. It parses and presents; a subcommand is imported only when it is used."""

import codecs
import gc
import io
import os
import signal
import sys
import unicodedata
from importlib import import_module
from typing import Any

import click

from tilery import __version__
from tilery._runtime import progress
from tilery.errors import TileryError
from tilery.recipes.jobs import commands_under

_OBJECTS_BETWEEN_COLLECTIONS = 500_000

#: The line in the help of each subcommand that is not one job. Each has a module here.
OTHER_COMMANDS = {
    "wang": "Wang tiles: indices, sheets, maps and mazes.",
    "palago": "Palago: the game, and the notations and counts of its creatures.",
    "explore": "Open the explorer in a browser.",
    "tiled": "Install Tidy, Fill and Decorate in the Tiled map editor.",
    "run": "Remake an output from its recipe.",
    "merge": "Finish a job that was run in shards.",
    "warm-up": "Compile everything now, so that no later job has to.",
}
_COMMANDS = commands_under() | OTHER_COMMANDS


class _Tilery(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name in OTHER_COMMANDS:
            module = name.replace("-", "_")
            command: click.Command = import_module(f"{__name__}.{module}").command
            return command
        if name in _COMMANDS:
            from tilery.cli.build import recipe_command
            from tilery.recipes.base import recipe_class

            return recipe_command(recipe_class(name))
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise _refusal(error) from None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # which click ends quietly
        except (TileryError, click.UsageError, MemoryError, OSError) as error:
            raise _refusal(error) from None


def _refusal(error: Exception) -> click.ClickException:
    """Make a message of a line or two, without the usage text that click would add."""
    if isinstance(error, click.exceptions.NoArgsIsHelpError):  # its message is the help itself
        return error
    message = str(error)
    if isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "tilery"
        message = f"{' '.join(error.format_message().split())} See '{command} --help'."
    elif isinstance(error, MemoryError):
        message = "this machine ran out of memory; ask for a smaller job"
    refusal = click.ClickException(message)
    # Our own errors carry a status. The rest get 2, as click's usage errors do.
    refusal.exit_code = getattr(error, "exit_status", 2)  # type: ignore[misc]
    return refusal


def _say_compiling() -> None:
    click.echo("Compiling kernels for this machine; later runs start at once.", err=True)


@click.group(
    cls=_Tilery,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  tilery patch spectre --size 60x40 --seed 1 -o spectre.svg",
)
@click.version_option(__version__, prog_name="tilery")
def main() -> None:
    """Tilings of the plane, Wang tiles and Palago creatures."""
    progress.on_compile[:] = [_say_compiling]
    # Unwind on a kill or a closed terminal as on Ctrl-C, so that temporary files are removed.
    for ending in (one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP", "SIGBREAK")):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))


def _simplified(error: UnicodeError) -> tuple[str, int]:
    """Stand in for letters that the console lacks: 2 for ², e for é, and otherwise ?."""
    assert isinstance(error, UnicodeEncodeError)
    letter = unicodedata.normalize("NFKD", error.object[error.start])[0].replace("×", "x")
    return letter if letter.isascii() else "?", error.start + 1


def start() -> None:
    """Start the command as a program of its own."""
    # Loading makes many objects and no garbage, and searching them for it slows a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # NumPy and SciPy each start a thread for every core, which would spin for a while before it
    # slept. This is the shortest spin that OpenBLAS allows.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    codecs.register_error("tilery", _simplified)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="tilery")
    try:
        # On Windows, click would expand * and ~ in every argument, even a quoted one.
        main(prog_name="tilery", windows_expand_args=False)
    finally:
        gc.freeze()  # so that they are not searched on the way out either
