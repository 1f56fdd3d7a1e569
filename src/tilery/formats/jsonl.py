"""JSON Lines: an object for each row, and nothing else."""

from tilery.formats.cells import json_object, row_count, slices
from tilery.formats.files import Target
from tilery.formats.rows import format_rows
from tilery.model.table import Table


def write_table(table: Table, target: Target) -> None:
    """Write a row to a line."""
    for columns in filter(row_count, slices(table)):
        target.stream.writelines(format_rows([*json_object(columns), b"\n"]))
