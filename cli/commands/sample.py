from tagrank_es.cli.outputs import RecordOutput
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records


def sample(
    output: RecordOutput = None,
) -> None:
    """Write a small made-up collection to try things on."""
    write_records(sample_photos(), output)
