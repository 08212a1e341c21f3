from tagrank_es.cli.connection import ConnectionOptions, PaceOptions, ranking_bar
from tagrank_es.cli.console import Outcome
from tagrank_es.index.options import RerankOptions


def migrate(*, connection: ConnectionOptions, pace: PaceOptions) -> None:
    """Bring an index from an earlier release up to date. It can be stopped, and goes on when run again."""
    index, options = connection.open(), RerankOptions(new_only=True, pace=pace.pace())
    with ranking_bar() as show:
        done = index.rerank(options=options, on_progress=show)
    Outcome().finish(f"the index has format {index.status().format}; {done.ranked:,} photos ranked")
