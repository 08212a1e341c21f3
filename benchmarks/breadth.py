"""Times every command, method, retriever and reader, through the command line, Python and HTTP.

    python -m benchmarks.breadth [--photos 100 20000] [--parks FILE] [--images FOLDER] [--es URL]

It is for finding what is out of line with the work it does: compare the microseconds a photo.
"""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.collection import SHAPES, collection
from benchmarks.elastic import drop
from benchmarks.service import Client
from benchmarks.service_process import ServiceProcess
from benchmarks.timing import run
from tagrank_es import Index, Ranker, Settings, read_photos
from tagrank_es.settings import METHODS, PAPER_VARIANTS
from tagrank_es.writers import write_records

PARTS = ("shapes", "methods", "commands", "readers", "requests", "index")
REQUESTS = 100
INDEX = "tagrank-breadth"


class Breadth:
    def __init__(self, options: argparse.Namespace, photos: int, folder: Path) -> None:
        self.options, self.photos, self.folder = options, photos, folder
        self.paper, self.output = collection(photos), ("-o", folder / "out.jsonl")

    def shapes(self) -> None:
        sources = {shape: collection(self.photos, shape) for shape in SHAPES}
        if self.options.parks:
            sources["parks"] = self.folder / "parks.jsonl"
            write_records(islice(read_photos(self.options.parks), self.photos), sources["parks"])
        for shape, source in sources.items():
            for method in ("learned", "vote"):
                self._command(f"rank {shape}, {method}", "rank", source, "--method", method, *self.output)

    def methods(self) -> None:
        for method in set(METHODS) - PAPER_VARIANTS.keys() - {"learned", "vote", "zero-shot", "salient"}:
            source = collection(self.photos, "dense" if method == "nvlv" else "paper")
            self._command(f"rank, {method}", "rank", source, "--method", method, *self.output)
        for options in (
            "--suggest 5",
            "-k 1000",
            "--method vote --fusion early",
            "--method vote --suggest 5",
        ):
            self._command(f"rank {options}", "rank", self.paper, *options.split(), *self.output)

    def commands(self) -> None:
        labels, photos = self.folder / "labels.tsv", islice(read_photos(self.paper), 500)
        rows = (f"{photo.id}\t{tag}\t{len(tag) % 5 + 1}\n" for photo in photos for tag in photo.tags)
        labels.write_text("id\ttag\tgrade\n" + "".join(rows))
        self._command("explain", "explain", "p0", self.paper)
        self._command("evaluate with labels", "evaluate", self.paper, "--labels", labels)
        self._command("evaluate without", "evaluate", self.paper, "--methods", "learned,vote")
        self._command("train", "train", self.paper, "--labels", labels, "-o", self.folder / "model.json")
        for ending in ("csv", "parquet"):
            self._command(f"rank to {ending}", "rank", self.paper, "-o", self.folder / f"out.{ending}")

    def readers(self) -> None:
        """Through `extract`, which only reads and writes. benchmarks/readers.py has YFCC100M."""
        photos = list(read_photos(self.paper))
        for ending in ("jsonl", "jsonl.gz", "parquet"):
            write_records(photos, self.folder / f"in.{ending}")
        (self.folder / "in.json").write_text(f"[{','.join(self.paper.read_text().splitlines())}]")
        with (self.folder / "in.csv").open("w", newline="") as table:
            csv.writer(table).writerows(
                [("id", "tags"), *((photo.id, ";".join(photo.tags)) for photo in photos)]
            )
        for source in sorted(self.folder.glob("in.*")):
            self._command(f"extract from {source.name}", "extract", source, *self.output)
        if self.options.images:
            print(f"{'rank an image folder':44}{run('rank', self.options.images, *self.output)}")

    def requests(self, *where: object) -> None:
        lines = self.paper.read_bytes().splitlines()[:REQUESTS]
        for method in ("learned", "vote"):
            settings = Settings(method=method)
            voters = Index(self.options.es, INDEX).corpus() if where else read_photos(self.paper)
            ranker, engine = Ranker(voters, settings), "index" if where else "memory"
            self._each(f"Python rank, {method}, {engine}", ranker.rank, map(json.loads, lines))
            self._each(f"Python explain, {method}, {engine}", ranker.explain, map(json.loads, lines))
            with ServiceProcess(*where or [self.paper], "--method", method) as service:
                for path in ("/v1/rank", "/v1/suggest", "/v1/explain"):
                    self._each(
                        f"HTTP {path}, {method}, {engine}",
                        partial(Client(service.url).post, path=path),
                        lines,
                    )

    def index(self) -> None:
        if not self.options.es:
            return
        where = ("--es", self.options.es, "--index", INDEX)
        try:
            self._command("ingest --dense", "ingest", self.paper, "--dense", *where)
            self._command("rerank", "rerank", *where)
            self._command("status", "status", *where)
            self._command("search", "search", next(read_photos(self.paper)).tags[0], *where)
            self._command("extract from the index", "extract", f"{self.options.es}/{INDEX}", *self.output)
            for retriever in ("sparse", "knn", "mlt"):
                ranker = Index(self.options.es, INDEX).ranker(retriever=retriever)
                self._each(
                    f"Python rank, {retriever}", ranker.rank, islice(read_photos(self.paper), REQUESTS)
                )
            self.requests(*where)
            self._command("delete", "delete", "p0", *where)
        finally:
            drop(Index(self.options.es, INDEX).cluster, INDEX)

    def _command(self, what: str, *arguments: object) -> None:
        cost = run(*arguments)
        print(f"{what:44}{cost}  {cost.seconds / self.photos * 1e6:9,.0f} us a photo", flush=True)

    def _each(self, what: str, ask: Callable, requests) -> None:
        times = []
        for request in requests:
            start = time.perf_counter()
            ask(request)
            times.append(time.perf_counter() - start)
        print(f"{what:44}{median(times) * 1e3:7.1f} ms, median", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[100, 20_000])
    parser.add_argument("--parks", type=Path)
    parser.add_argument("--images", type=Path)
    parser.add_argument("--es")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for photos in options.photos:
        print(f"\n{photos:,} photos")
        with tempfile.TemporaryDirectory() as folder:
            for part in options.parts:
                getattr(Breadth(options, photos, Path(folder)), part)()


if __name__ == "__main__":
    main()
