from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from tagrank_es.cli.console import Outcome, say
from tagrank_es.cli.inputs import OptionalInputs
from tagrank_es.cli.voters import RankerOptions
from tagrank_es.errors import needs_extra
from tagrank_es.photo import Photo
from tagrank_es.service.options import ServiceOptions
from tagrank_es.settings import Settings

if TYPE_CHECKING:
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
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let clients add, delete and correct photos. Needs a key.")
    ] = False

    def service(self) -> ServiceOptions:
        return ServiceOptions(
            host=self.host,
            port=self.port,
            key=self.serve_key,
            show_owners=self.show_owners,
            show_locations=self.show_locations,
            allow_writes=self.allow_writes,
        )


def serve(inputs: OptionalInputs = None, *, listening: ListeningOptions, options: RankerOptions) -> None:
    """Serve the HTTP API and the inspector page.

    It shows the photos that vote. Beside --corpus or an index, INPUT only lends them its image files.
    """
    service, outcome, sources = listening.service(), Outcome(), inputs or []
    with needs_extra("serve"):
        from tagrank_es.service import server
        from tagrank_es.service.api import Api, image_files, label_file

    def load(progress: "Progress") -> Api:
        from tagrank_es.ranker import Ranker

        def read(named: list[str]) -> Iterator[Photo]:
            return progress.counted("reading photos", options.reading.read(named, outcome))

        uses_index, given, recipe = (
            options.uses_index(sources),
            options.ranking.given(),
            options.concepts.recipe(),
        )
        files = image_files(read(sources)) if sources and (uses_index or options.corpus) else {}
        if uses_index:
            api = Api(options.connection.open(recipe), service, files, given | {"threads": options.threads})
        else:
            voters = options.corpus or sources
            if labels := label_file(options.corrections, voters[0], service.allow_writes):
                say(f"corrections are kept in {labels}")
            if service.allow_writes:
                say("added and deleted photos last until the service stops")
            ranker = Ranker(
                read(voters),
                Settings().changed(**given),
                recipe=recipe,
                threads=options.threads,
                corrections=labels,
                feedback=outcome.feedback(),
            )
            api = Api(ranker, service, files)
        with suppress(SystemExit):  # Rejected records have been named, and the rest can be served.
            outcome.finish(f"{api.ranker.corpus.statistics().photos:,} photos vote")
        return api

    server.serve(load, service, say)
