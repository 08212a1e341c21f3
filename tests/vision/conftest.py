import string

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.siglip.files import ModelFiles
from tagrank_es.vision.siglip.model import Siglip
from tagrank_es.vision.source import ModelSource


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGRANK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def siglip():
    return ModelSource(DEFAULT_MODEL).load()


@pytest.fixture(scope="session")
def files():
    return ModelFiles.from_hub()


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """The folder of a CLIP model with random weights."""
    torch, _ = map(pytest.importorskip, ["torch", "transformers"])
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel, CLIPProcessor, CLIPTokenizer

    folder = tmp_path_factory.mktemp("clip")
    pieces = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    vocabulary = {piece: number for number, piece in enumerate([*pieces, "<|startoftext|>", "<|endoftext|>"])}
    tower = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = tower | {"vocab_size": 54, "bos_token_id": 52, "eos_token_id": 53}
    torch.manual_seed(0)
    CLIPModel(CLIPConfig(text_config=text, vision_config=tower, projection_dim=16)).save_pretrained(folder)
    CLIPProcessor(CLIPImageProcessor(), CLIPTokenizer(vocabulary, [])).save_pretrained(folder)
    return folder


@pytest.fixture
def computed(monkeypatch):
    """The texts and images that have really gone through the default model."""
    seen = {"embed_texts": [], "embed_images": []}

    def watch(name):
        method = getattr(Siglip, name)
        monkeypatch.setattr(Siglip, name, lambda self, xs: seen[name].extend(xs) or method(self, xs))

    for name in seen:
        watch(name)
    return seen


@pytest.fixture
def folder(tmp_path):
    """Three drawings, each named for what it shows."""
    folder = tmp_path / "photos"
    folder.mkdir()
    circle, triangle = (Image.new("RGB", (320, 320), "white") for _ in range(2))
    ImageDraw.Draw(circle).ellipse((40, 40, 280, 280), "red")
    ImageDraw.Draw(triangle).polygon([(160, 30), (290, 280), (30, 280)], "blue")
    board = np.kron(np.indices((8, 8)).sum(0) % 2 * 255, np.ones((40, 40))).astype(np.uint8)
    circle.save(folder / "red circle.jpg")
    triangle.save(folder / "blue triangle.png")
    Image.fromarray(board).save(folder / "chessboard.webp")
    return folder
