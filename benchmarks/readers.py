"""How fast each format is read, on one core.

    python -m benchmarks.readers

The inputs are the real samples in ../shared/data, repeated or saved again in other formats.
"""

import csv
import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from tagrank_es.readers import ReadOptions, read_photos

DATA = Path(__file__).parents[2] / "shared" / "data"
LINES = 200_000
IMAGES = 2_200


def yfcc(folder: Path) -> tuple[Path, Path]:
    """The sample's lines again and again under new ids, and eight autotags for each."""
    samples = DATA / "samples" / "yfcc"
    lines = cycle((samples / "dataset-25-columns.tsv").read_text().splitlines())
    names = cycle((samples / "autotag-concepts.txt").read_text().splitlines())
    with (folder / "yfcc").open("w") as photos, (folder / "autotags").open("w") as autotags:
        for number, line in enumerate(islice(lines, LINES)):
            print(number, number, line.split("\t", 2)[2], sep="\t", file=photos)
            print(number, ",".join(f"{name}:0.8610" for name in islice(names, 8)), sep="\t", file=autotags)
    return folder / "yfcc", folder / "autotags"


def camera_files(folder: Path) -> Path:
    samples = DATA / "samples" / "photos"
    for copy in range(IMAGES // len(list(samples.glob("*.jpg")))):
        shutil.copytree(samples, folder / "images" / str(copy))
    return folder / "images"


def table(folder: Path) -> Path:
    with (folder / "parks.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "user", "title", "keywords", "lat", "lng"])
        for photo in islice(read_photos(DATA / "parks" / "photos.jsonl.gz"), LINES // 2):
            where = (photo.location.lat, photo.location.lon) if photo.location else ("", "")
            rows.writerow([photo.id, photo.owner, photo.title, ", ".join(photo.tags), *where])
    return folder / "parks.csv"


def measure(name: str, source: Path, options: ReadOptions | None = None) -> None:
    skipped: Counter[str] = Counter()
    wall, processor = time.perf_counter(), time.process_time()
    count = sum(1 for _ in read_photos(source, options=options, skipped=skipped)) + skipped.total()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{name:<28}{count:>9,}{count / wall:>12,.0f}{count / processor:>20,.0f}")


def main() -> None:
    if not DATA.is_dir():
        sys.exit("skipped: the real collections are not in ../shared/data")
    print(f"{'':<28}{'records':>9}{'a second':>12}{'a processor second':>20}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        photos, autotags = yfcc(folder)
        measure("YFCC100M", photos)
        measure("YFCC100M with autotags", photos, ReadOptions(autotags=autotags))
        measure("Camera files and side-cars", camera_files(folder))
        measure("JSON Lines, gzipped", DATA / "parks" / "photos.jsonl.gz")
        measure("CSV", table(folder))
        measure("Parquet, 768-number vectors", DATA / "mirflickr" / "photos.parquet")


if __name__ == "__main__":
    main()
