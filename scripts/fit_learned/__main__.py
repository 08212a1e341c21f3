"""Refit the shipped model. It needs the vision extra.

    python -m scripts.fit_learned DATA [--without COLLECTION] [--cache FOLDER] [-o FILE]

DATA holds mirflickr/, landmarks/ and parks/. benchmarks/quality.py cross-validates the same recipe.
"""

import argparse
from pathlib import Path

from scripts.fit_learned.fitting import fit
from scripts.fit_learned.sources import COLLECTIONS, load_datasets
from tagrank_es.methods.learned.model_file import save_model

SHIPPED = Path(__file__).parents[2] / "tagrank_es" / "data" / "learned.json"

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("--without", choices=COLLECTIONS, help="Leave this collection out.")
parser.add_argument(
    "--cache", type=Path, help="Keeps the features. Empty it when they or the lexicon change."
)
parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
options = parser.parse_args()
datasets = load_datasets(options.data, options.cache)
save_model(fit([dataset for dataset in datasets if dataset.collection != options.without]), options.output)
