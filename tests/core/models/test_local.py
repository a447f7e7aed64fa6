import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiohttp
import gguf
import numpy as np
import pytest
from tokenizers.pre_tokenizers import ByteLevel

from rebut.models.asking import ask
from rebut.models.gateway import Gateway
from rebut.models.local import weights
from rebut.models.local.names import DEFAULT_SOURCE
from rebut.models.local.process import EmbeddedModel
from rebut.models.local.weights import gguf_for
from rebut.models.model import Message, Rejected, Request, Unavailable
from rebut.settings.operator import Operator

WIDTH = 64
VOCABULARY = ["<end>", *sorted(ByteLevel.alphabet()), "ab"]
DIGITS = {"type": "array", "items": {"enum": list(range(10))}, "minItems": 12, "maxItems": 12}
SCHEMA = {"type": "object", "properties": {"n": DIGITS}, "required": ["n"], "additionalProperties": False}


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(weights, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "models"


@pytest.fixture
def checkpoint(tmp_path, cache):
    """One layer of random bfloat16 weights, except that row n of the query matrix is all n."""
    square, row = (WIDTH, WIDTH), (WIDTH,)
    shapes = {"embed_tokens": (len(VOCABULARY), WIDTH), "norm": row}
    shapes |= {f"layers.0.self_attn.{name}_proj": square for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": square for name in ("gate", "up", "down")}
    shapes |= {f"layers.0.{name}_layernorm": row for name in ("input", "post_attention")}
    random = np.random.default_rng(0)
    header, data = {}, b""
    for name, shape in shapes.items():
        values = np.indices(shape)[0] if "q_proj" in name else random.normal(0, 0.1, shape)
        bits = (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).tobytes()
        span = [len(data), len(data) + len(bits)]
        header[f"model.{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": span}
        data += bits
    folder = tmp_path / "tiny"
    folder.mkdir()
    index = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(index).to_bytes(8, "little") + index + data)
    files = {
        "config": {
            "model_type": "llama",
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "max_position_embeddings": 8192,
            "vocab_size": len(VOCABULARY),
            "rms_norm_eps": 1e-5,
            "bos_token_id": 0,
            "eos_token_id": 0,
        },
        "tokenizer": {
            "pre_tokenizer": {"type": "ByteLevel"},
            "added_tokens": [{"id": 0, "content": "<end>", "special": True}],
            "model": {"type": "BPE", "vocab": {t: n for n, t in enumerate(VOCABULARY)}, "merges": ["a b"]},
        },
        "tokenizer_config": {"chat_template": "{% for m in messages %}{{ m.content }}\n{% endfor %}"},
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


@pytest.fixture
def hub(monkeypatch, checkpoint):
    """A hub whose every repository holds the checkpoint's folder. Lists what was downloaded."""
    downloaded = []

    def model_info(repository, files_metadata):
        files = [SimpleNamespace(rfilename=file.name, size=500_000_000) for file in checkpoint.iterdir()]
        return SimpleNamespace(siblings=files)

    def download(repository, file):
        downloaded.append(file)
        return checkpoint / file

    monkeypatch.setattr(weights, "HfApi", lambda: SimpleNamespace(model_info=model_info))
    monkeypatch.setattr(weights, "hf_hub_download", download)
    return downloaded


def request_for(checkpoint):
    return Request(f"local/{checkpoint}", (Message("user", ("Count.",)),), "count", SCHEMA, 200, 1.0, 1)


def test_conversion_quantises_and_interleaves_the_halves_of_each_head(checkpoint):
    tensors = {t.name: t for t in gguf.GGUFReader(gguf_for(str(checkpoint), print)).tensors}
    query = tensors["blk.0.attn_q.weight"]
    rows = gguf.dequantize(query.data, query.tensor_type)[:, 0]
    assert query.tensor_type == gguf.GGMLQuantizationType.Q4_0
    assert [*rows[:4], *rows[32:36]] == [0, 16, 1, 17, 32, 48, 33, 49]


def test_callers_at_once_share_one_conversion(checkpoint):
    told = []
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: gguf_for(str(checkpoint), told.append), range(4)))
    assert len(paths) == len(told) == 1


def test_a_download_is_announced_with_its_size_and_then_needs_no_network(hub, monkeypatch):
    def offline():
        raise ConnectionError("no route")

    told = []
    path = gguf_for("someone/tiny", told.append)
    assert "Downloading someone/tiny (2.0 GB)" in told[0]
    monkeypatch.setattr(weights, "HfApi", offline)
    assert gguf_for("someone/tiny", told.append) == path
    with pytest.raises(Unavailable, match=r"could not be downloaded \(no route\)"):
        gguf_for("someone/other", told.append)


def test_a_gguf_repository_gives_one_file_as_published(hub, checkpoint):
    (checkpoint / "model.safetensors").unlink()
    for kind in ("F16", "Q4_K_M", "Q8_0"):
        (checkpoint / f"tiny-{kind}.gguf").write_text(kind)
    assert gguf_for("someone/tiny-GGUF", print).read_text() == "Q4_K_M"
    assert hub == ["tiny-Q4_K_M.gguf"]


def test_granite_keeps_its_four_scales_and_its_way_of_splitting_text(checkpoint):
    scales = {"attention_multiplier": 0.5, "embedding_multiplier": 12, "residual_multiplier": 0.25}
    config = json.loads((checkpoint / "config.json").read_text())
    config |= {"model_type": "granite", "logits_scaling": 8, **scales}
    (checkpoint / "config.json").write_text(json.dumps(config))
    fields = gguf.GGUFReader(gguf_for(str(checkpoint), print)).fields
    names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"].contents() for name in names] == [0.5, 12, 0.25, 8]
    assert fields["tokenizer.ggml.pre"].contents() == "refact"


@pytest.mark.parametrize("published", [True, False])
def test_the_default_model_is_its_makers_gguf_or_else_converted(hub, checkpoint, monkeypatch, published):
    checkpoints = weights.HfApi()

    def model_info(repository, files_metadata):
        if repository == DEFAULT_SOURCE:
            return checkpoints.model_info(repository, files_metadata)
        if not published:
            raise ConnectionError("not on this mirror")
        (checkpoint / "tiny-Q4_0.gguf").write_text("as published")
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename="tiny-Q4_0.gguf", size=1)])

    monkeypatch.setattr(weights, "HfApi", lambda: SimpleNamespace(model_info=model_info))
    assert (gguf_for(DEFAULT_SOURCE, print).read_bytes() == b"as published") == published
    assert ("model.safetensors" in hub) != published


@pytest.mark.parametrize("name", ["local", "mine"])
async def test_local_means_the_model_that_the_request_pins(name):
    request = replace(request_for(""), model=name, local_source="./earlier.gguf")
    async with Gateway(Operator(models={"mine": {"model": "local"}})) as gateway:
        with pytest.raises(Rejected, match=r"no file or folder at \./earlier\.gguf"):
            await gateway.complete(request)


def test_another_architecture_is_refused_before_its_weights_are_downloaded(hub, checkpoint):
    (checkpoint / "config.json").write_text('{"model_type": "mamba"}')
    with pytest.raises(Rejected, match=r"'mamba'.*GGUF"):
        gguf_for("someone/tiny", print)
    assert hub == ["config.json"]


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_checkpoint_is_explained_and_leaves_nothing_cached(checkpoint, cache, name):
    whole = (checkpoint / name).read_bytes()
    (checkpoint / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(Rejected, match="damaged"):
        gguf_for(str(checkpoint), print)
    assert not [*cache.glob("*.gguf"), *cache.glob("*.part")]


@pytest.mark.parametrize(
    ("name", "words"), [("absent.gguf", "no file"), ("junk.gguf", "could not be loaded")]
)
async def test_a_file_that_is_no_model_is_explained(tmp_path, name, words):
    (tmp_path / "junk.gguf").write_text("junk")
    with pytest.raises(Rejected, match=words):
        await Gateway(Operator()).prepare([f"local/{name}"])


async def test_replies_follow_the_schema_and_the_seed_and_cost_nothing(checkpoint):
    request = request_for(checkpoint)
    async with Gateway(Operator(providers=("anthropic",)), timeout=0.001) as gateway:
        first, again, other = await asyncio.gather(
            gateway.complete(request),
            gateway.complete(request, len),
            gateway.complete(replace(request, seed=2)),
        )
    assert len(json.loads(first.text)["n"]) == 12
    assert first.text == json.dumps(json.loads(first.text))
    assert first.text == again.text != other.text
    assert (first.usd, first.finish) == (0, "stop")


async def test_a_model_that_looped_is_not_left_to_say_the_same_again(checkpoint):
    greedy = replace(request_for(checkpoint), schema={}, temperature=0.0, max_tokens=40)
    async with Gateway(Operator()) as gateway:
        looped = await gateway.complete(greedy)
        reseeded = await gateway.complete(replace(greedy, seed=2))
        again = await gateway.complete(replace(greedy, seed=2, was_cut_off=True))
    assert looped.finish == "length"
    assert looped.text == reseeded.text != again.text


async def test_a_prompt_past_the_context_is_explained(checkpoint):
    operator = Operator(models={"small": {"model": f"local/{checkpoint}", "context_tokens": 256}})
    request = replace(request_for(checkpoint), model="small", messages=(Message("user", ("x" * 999,)),))
    async with Gateway(operator) as gateway:
        with pytest.raises(Rejected, match="longer than the model can read"):
            await gateway.complete(request)


async def test_the_server_wants_its_key_and_has_no_web_page(checkpoint):
    model = EmbeddedModel(f"local/{checkpoint}", 256, print)
    try:
        base = (await model.addressed({}, SCHEMA))["api_base"]
        async with aiohttp.ClientSession(headers={"Origin": "https://example.com"}) as web:
            chat = await web.post(f"{base}/chat/completions", json={})
            page = await web.get(base.removesuffix("v1"))
    finally:
        await model.stop()
    assert (urlsplit(base).hostname, chat.status, page.ok) == ("127.0.0.1", 401, False)
    assert not chat.headers.get("Access-Control-Allow-Origin")


@pytest.mark.slow
def test_the_server_dies_with_a_killed_parent(checkpoint):
    program = """
import asyncio, sys
from rebut.models.local.process import EmbeddedModel

async def main():
    model = EmbeddedModel(sys.argv[1], 256, print)
    print((await model.addressed({}, {"type": "object"}))["api_base"], flush=True)
    await asyncio.sleep(600)

asyncio.run(main())
"""
    command = [sys.executable, "-c", program, f"local/{gguf_for(str(checkpoint), print)}"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as parent:
        try:
            address = ("127.0.0.1", urlsplit(parent.stdout.readline().strip()).port)
            socket.create_connection(address).close()
        finally:
            parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(200):
            socket.create_connection(address).close()
            time.sleep(0.05)


@pytest.mark.real_model
async def test_a_real_converted_model_knows_a_plain_fact():
    schema = SCHEMA | {"properties": {"city": {"type": "string"}}, "required": ["city"]}
    question = Message("user", ("What is the capital of France? Reply in JSON.",))
    request = Request("local/HuggingFaceTB/SmolLM2-360M-Instruct", (question,), "city", schema, 40, 0)
    async with Gateway(Operator()) as gateway:
        assert await ask(gateway, request, dict) == {"city": "Paris"}
