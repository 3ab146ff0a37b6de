"""Options that several commands share."""

from typing import Annotated

import typer

CollectionOption = Annotated[str, typer.Option("--collection", help="The collection to use.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
