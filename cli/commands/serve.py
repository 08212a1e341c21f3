from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.errors import SettingsError, needs_extra
from tagrank_es.photo import Photo
from tagrank_es.readers.images.pixels import image_path
from tagrank_es.service.options import ServiceOptions

if TYPE_CHECKING:
    from tagrank_es.ranker import Ranker
    from tagrank_es.service.api import Api
    from tagrank_es.service.startup import Progress


@dataclass(repr=False)
class ListeningOptions:
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any free one.")] = (
        ServiceOptions.port
    )
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a key.")] = (
        ServiceOptions.host
    )
    serve_key: Annotated[
        str | None,
        typer.Option(
            envvar="TAGRANK_SERVE_KEY", metavar="KEY", help="Clients must send it. Safer in its variable."
        ),
    ] = None
    show_owners: Annotated[bool, typer.Option("--show-owners", help="Put owners' ids in replies.")] = False
    show_locations: Annotated[bool, typer.Option("--show-locations", help="Put locations in replies.")] = (
        False
    )

    def service(self) -> ServiceOptions:
        return ServiceOptions(
            host=self.host,
            port=self.port,
            key=self.serve_key,
            show_owners=self.show_owners,
            show_locations=self.show_locations,
        )


def serve(inputs: OptionalInputs = None, *, listening: ListeningOptions, options: RankerOptions) -> None:
    """Serve the HTTP API and the inspector page.

    It shows the photos that vote. Beside --corpus or an index, INPUT only lends them its image files.
    """
    service, outcome, sources = listening.service(), Outcome(), inputs or []
    with needs_extra("serve"):
        from tagrank_es.service.factory import Notes, assemble
        from tagrank_es.service.server import reserve, run
        from tagrank_es.service.startup import start
        from tagrank_es.service.warming import warm

    def load(progress: "Progress") -> "Api":
        def note(photo: Photo) -> Photo:
            progress.done += 1
            return notes.take(photo)

        notes, index = Notes(), options.connection.open() if options.uses_index(sources) else None
        lends = bool(sources and (index or options.corpus))
        progress.begin("reading photos")
        lent = _image_files(options.reading.read(sources, outcome)) if lends else {}
        ranker = _open(options, [] if lends else sources, outcome, note)
        notes.files |= lent
        with suppress(SystemExit):  # Rejected records have been named, and the rest can be served.
            outcome.finish(f"{ranker.corpus.statistics().photos:,} photos vote")
        progress.begin("warming up")
        warm(api := assemble(ranker, index, notes, service))
        return api

    with reserve(service) as listener:
        run(start(load, say), listener)


def _open(
    options: RankerOptions, sources: list[str], outcome: Outcome, note: Callable[[Photo], Photo]
) -> "Ranker":

    if options.uses_index(sources):
        return options.open(sources, outcome)[0]
    for photo in options.reading.read(options.corpus or sources, Outcome()):
        note(photo)
    return options.open(sources, outcome)[0]


def _image_files(photos: Iterable[Photo]) -> dict[str, Path]:
    files = {photo.id: file for photo in photos if (file := image_path(photo))}
    if not files:
        raise SettingsError("beside --corpus or an index, INPUT only lends its image files, and it has none")
    return files
