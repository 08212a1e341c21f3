"""The graphs and the tokenizer, against the implementation that the model was published with."""

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image

from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.siglip import image, text
from tagrank_es.vision.siglip.graph import Graph
from tagrank_es.vision.siglip.padding_cache import PaddingCache
from tagrank_es.vision.siglip.sessions import PROCESSOR

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TAGS = ["dog", "bridge", "sunset", "heron", "ice cream", "goldengatebridge", "münchen", "canoneos400d"]


@pytest.fixture(scope="module")
def network():
    return transformers.AutoModel.from_pretrained(DEFAULT_MODEL).requires_grad_(False)


@pytest.fixture(scope="module")
def processor():
    return transformers.AutoProcessor.from_pretrained(DEFAULT_MODEL)


@pytest.fixture
def exact(network, processor):
    def embed(texts=None, picture=None):
        if picture:
            output = network.get_image_features(**processor(images=picture, return_tensors="pt"))
        else:
            inputs = processor(text=texts, padding="max_length", truncation=True, return_tensors="pt")
            output = network.get_text_features(inputs.input_ids)
        return torch.nn.functional.normalize(output.pooler_output).numpy()

    return embed


@pytest.fixture
def in_floats(monkeypatch):
    """The graphs that a GPU gets, run on the processor."""
    for module in (text, image):
        monkeypatch.setattr(module, "Graph", lambda weights, int8: Graph(weights, int8=False))


@given(strategies.text(strategies.characters(categories=["L", "N", "P", "Zs"]), max_size=20))
def test_the_tokens_are_the_same(siglip, processor, tag):
    prompt = f"a photo of {tag}"
    assert [*siglip.tokens(prompt), text.PADDING] == processor.tokenizer(prompt).input_ids


def test_the_text_graph_is_exact_without_its_approximations(siglip, files, exact, in_floats, monkeypatch):
    monkeypatch.setattr(PaddingCache, "covers", lambda self, length: False)
    texts = ["a photo of dog", "very long " * 100]
    found = text.TextTower(files.tower("text"), PROCESSOR).embed(list(map(siglip.tokens, texts)))
    assert found == pytest.approx(exact(texts), abs=1e-4)


def test_the_image_graph_is_exact_in_floats(files, folder, exact, in_floats):
    picture = Image.open(folder / "blue triangle.png").resize((224, 224))
    whole, _ = image.ImageTower(files.tower("vision"), PROCESSOR).embed(image.cut_into_patches(picture))
    assert whole == pytest.approx(exact(picture=picture)[0], abs=1e-4)


def test_tags_stay_close_with_the_padding_cache_and_8_bits(siglip, exact):
    texts = [f"a photo of {tag}" for tag in TAGS]
    cosines = siglip.embed_texts(texts) @ exact(texts).T
    assert cosines.argmax(1).tolist() == list(range(len(TAGS)))
    assert cosines.diagonal().mean() > 0.975


def test_tags_that_the_padding_cache_does_not_cover_take_the_whole_tower(siglip, exact):
    texts = ["a photo of " + "very long " * 100, "a photo of !!!"]
    assert np.sum(siglip.embed_texts(texts) * exact(texts), axis=1).min() > 0.995


@pytest.mark.parametrize("name", ["prairie_falcon.jpg", "tanners_ridge.jpg"])
def test_real_photos_stay_close_in_8_bits(siglip, exact, shared_data, name):
    picture = Image.open(shared_data / "samples" / "photos" / name).convert("RGB")
    assert siglip.embed_images([siglip.prepare(picture)])[0, 0] @ exact(picture=picture)[0] > 0.985


def test_the_build_script_fits_what_the_product_computes(siglip, files, network, in_floats):
    from scripts.build_padding_cache import cached_pass
    from tagrank_es.vision.siglip.padding_cache import _shipped

    tokens = siglip.tokens("a photo of ice cream")
    live, bias, states = map(torch.from_numpy, _shipped("live", "bias", "states"))
    padded = torch.tensor([tokens + [text.PADDING] * (64 - len(tokens))])
    fitted = cached_pass(
        network.text_model, padded, live[len(tokens)], bias[len(tokens)].float(), states.float()
    )
    found = text.TextTower(files.tower("text"), PROCESSOR).embed([tokens])
    assert found == pytest.approx(torch.nn.functional.normalize(fitted).numpy(), abs=1e-4)
