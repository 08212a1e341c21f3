from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from tagrank_es.cli.connection import ConnectionOptions
from tagrank_es.mappings import FORMAT
from tagrank_es.writers.terminal import printable

if TYPE_CHECKING:
    from tagrank_es.index.status import Status


def status(
    *,
    connection: ConnectionOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what an index holds, and how much of it needs a rerank."""
    from tagrank_es.elastic.state.definition import as_plain

    found = connection.open().status()
    if as_json:
        print(msgspec.json.encode(as_plain(found)).decode())
    else:
        print(
            *(
                printable(f"{name:<18}{value}")
                for name, value in _rows(found, as_plain(found.settings) or {}).items()
            ),
            sep="\n",
        )


def _rows(found: "Status", settings: dict[str, object]) -> dict[str, str]:
    public = max(found.photos - found.private, 1)
    coverage = {f"{modality} concepts": count for modality, count in found.with_concepts.items()}
    coverage |= {f"{modality} vectors": count for modality, count in found.with_vectors.items()}
    return {
        "index": found.index + (", with dense concepts" if found.dense else ""),
        "format": f"{found.format}" + (", which 'tagrank migrate' raises" if found.format < FORMAT else ""),
        "photos": f"{found.photos:,}, of which {found.private:,} private",
        **{name: f"{count:,} ({count / public:.0%})" for name, count in coverage.items()},
        "places": found.places or "none",
        "statistics": f"generation {found.generation}"
        if found.generation
        else "behind the photos until the next ingest or rerank",
        "settings": ", ".join(
            f"{name} {value}" for name, value in settings.items() if value not in (None, [])
        )
        or "none yet",
        "muted owners": f"{found.muted:,}",
        "unranked": f"{found.unranked:,}",
        "stale": f"{found.stale:,}, of which {found.other_settings:,} ranked with other settings",
    }
