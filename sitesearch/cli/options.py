"""Options that several commands share."""

from typing import Annotated

import typer

CollectionOption = Annotated[str, typer.Option("--collection", help="The collection to use.")]
OnlyCollectionOption = Annotated[
    str, typer.Option("--collection", help="Only the sites of this collection.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
