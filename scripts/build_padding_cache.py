"""Build tagrank_es/data/siglip-padding-cache.npz, which vision/siglip/padding_cache.py explains.

    python scripts/build_padding_cache.py /usr/share/wordnet

It learns from made-up tags, so that no collection's tags are favoured. It needs the `models` extra,
for gradients, and takes some minutes.
"""

import random
import sys
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cosine_similarity, normalize
from transformers import AutoModel, AutoTokenizer

from tagrank_es.vision import DEFAULT_MODEL
from tagrank_es.vision.siglip.padding_cache import FILE_NAME, signature

PREFIX = 4  # Tokens in "a photo of".
BATCH = 12
# How many batches to learn from, by length. Real tags are mostly short.
BATCHES = {5: 12, 6: 12, 7: 12, 8: 12, 9: 10, 10: 8, 11: 6, 12: 4, 13: 3, 14: 2, 15: 2, 16: 2}
MOST_PADDING = 11  # Live padding positions, at most.
EPOCHS = 3


def made_up_tags(wordnet):
    """Words, phrases, run-together words, and strings that pass for names and model numbers."""
    counted = (line.split("%")[0] for line in (wordnet / "cntlist.rev").read_text().splitlines())
    common = sorted({word for word in counted if word.isalpha()})
    nouns = [line.split()[0] for line in (wordnet / "index.noun").read_text().splitlines() if line[0] != " "]
    pick = random.choice
    kinds = [
        lambda: pick(common),
        lambda: pick(nouns).replace("_", " "),
        lambda: pick(nouns).replace("_", ""),
        lambda: "".join(random.choices(common, k=pick([2, 2, 3, 4]))),
        lambda: pick(nouns).replace("_", "")[:4] + pick(common)[-3:] + pick("aeoiéñü"),
        lambda: pick(common)[: pick([1, 5, 9])] + str(random.randrange(2030)),
    ]
    return list(dict.fromkeys(pick(kinds)() for _ in range(12_000)))


def batches_by_length(tokenizer, tags):
    texts = [f"a photo of {tag}" for tag in tags]
    tokens = tokenizer(texts, padding="max_length", truncation=True, return_tensors="pt").input_ids
    lengths = (tokens != tokenizer.pad_token_id).sum(1)
    return {length: tokens[lengths == length].split(BATCH)[:count] for length, count in BATCHES.items()}


def watch(tower, hook):
    """Call `hook(depth, state)` on what enters each layer's attention. It may return a replacement."""
    return [
        layer.layer_norm1.register_forward_hook(lambda _, __, state, depth=depth: hook(depth, state))
        for depth, layer in enumerate(tower.encoder.layers)
    ]


def exact_pass(tower, batches):
    """The true output of each batch, and the mean state of each position where it holds no tag."""
    seen, examples, total, count = {}, [], 0, 0
    hooks = watch(tower, lambda depth, state: seen.update({depth: state.mean(0)}))
    for length, group in batches.items():
        fixed = torch.ones(64, 1)
        fixed[PREFIX:length] = 1e-6
        for tokens in group:
            examples.append((length, tokens, normalize(tower(tokens).pooler_output)))
            total, count = total + torch.stack(list(seen.values())) * fixed, count + fixed
    for hook in hooks:
        hook.remove()
    return examples, total / count


def harm_of_caching(tower, tokens, states, centre):
    """For each position, a first-order estimate of how far caching it would move the output."""
    gates = torch.ones(len(states), len(tokens), 64, 1, requires_grad=True)
    hooks = watch(tower, lambda depth, state: torch.lerp(states[depth], state, gates[depth]))
    own = normalize(tower(tokens).pooler_output) - centre
    (own * normalize(own + 0.7 * own.roll(1, 0)).detach()).sum().backward()
    for hook in hooks:
        hook.remove()
    harm = gates.grad[1:, :, :, 0].abs().sum(0)
    return (harm / harm.sum(1, keepdim=True)).mean(0)


def choose_live(tower, batches, states, centre):
    harms = torch.stack([harm_of_caching(tower, group[0], states, centre) for group in batches.values()])
    live = torch.zeros(max(batches) + 1, 64, dtype=torch.bool)
    for length in batches:
        live[length, PREFIX:length] = live[length, -1] = True
        # Neighbouring lengths behave alike, and steady the estimate.
        harm = 0.25 ** (torch.tensor(list(batches)) - length).abs() @ harms
        live[length, harm.masked_fill(live[length], -1).topk(min(length + 1, MOST_PADDING - 1)).indices] = (
            True
        )
    return live


def cached_pass(tower, tokens, is_live, bias, states):
    """What vision/siglip/text.py computes, in a form that has gradients."""
    live, cached = is_live.nonzero()[:, 0], (~is_live).nonzero()[:, 0]
    hidden = tower.embeddings(input_ids=tokens[:, live], position_ids=live[None])

    def heads(rows):
        return rows.unflatten(-1, (tower.config.num_attention_heads, -1)).transpose(-3, -2)

    for layer, layer_bias, state in zip(tower.encoder.layers, bias, states, strict=True):
        attention, normed = layer.self_attn, layer.layer_norm1(hidden)
        keys, values = (
            heads(torch.cat([project(normed), project(state[cached]).expand(len(tokens), -1, -1)], 1))
            for project in (attention.k_proj, attention.v_proj)
        )
        scores = heads(attention.q_proj(normed)) @ keys.mT * attention.scale
        mixed = (scores + layer_bias[:, None, torch.cat([live, cached])]).softmax(-1) @ values
        hidden = hidden + attention.out_proj(mixed.transpose(1, 2).flatten(2))
        hidden = hidden + layer.mlp(layer.layer_norm2(hidden))
    return tower.head(tower.final_layer_norm(hidden[:, -1]))


def tune(tower, examples, live, states, centre):
    """Move the cached states, and the attention that each position gets, towards the true output."""
    size = states.std(-1, keepdim=True)
    shift = torch.zeros_like(states, requires_grad=True)
    shared_bias = torch.zeros(len(states), tower.config.num_attention_heads, 64, requires_grad=True)
    own_bias = torch.zeros(len(live), *shared_bias.shape, requires_grad=True)
    optimiser = torch.optim.Adam([{"params": [shift]}, {"params": [shared_bias, own_bias]}])
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [0.02, 0.04], total_steps=EPOCHS * len(examples), pct_start=0.1
    )
    for epoch in range(EPOCHS):
        losses = []
        for length, tokens, truth in random.sample(examples, len(examples)):
            bias = shared_bias + own_bias[length]
            found = normalize(cached_pass(tower, tokens, live[length], bias, states + shift * size))
            loss = 1 - cosine_similarity(found - centre, truth - centre).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: centred cosine {1 - np.mean(losses):.4f}", flush=True)
    return (states + shift * size).detach(), (shared_bias + own_bias).detach()


def main(wordnet):
    random.seed(0)
    torch.set_flush_denormal(True)  # Gradients this small would slow the arithmetic many times over.
    tower = AutoModel.from_pretrained(DEFAULT_MODEL).text_model.requires_grad_(False)
    batches = batches_by_length(AutoTokenizer.from_pretrained(DEFAULT_MODEL), made_up_tags(wordnet))
    examples, states = exact_pass(tower, batches)
    centre = torch.cat([truth for *_, truth in examples]).mean(0)
    live = choose_live(tower, batches, states, centre)
    states, bias = tune(tower, examples, live, states, centre)
    arrays = {"live": live, "states": states.half(), "bias": bias.half()}
    arrays["signature"] = signature(tower.get_parameter)
    np.savez_compressed(Path(__file__).parents[1] / "tagrank_es" / "data" / FILE_NAME, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
