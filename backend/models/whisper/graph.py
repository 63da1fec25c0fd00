"""Whisper's encoder and decoder as ONNX graphs, with 8-bit weights and activations."""

from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from onnx import TensorProto, helper

from backend.engine.onnx_graph import MICROSOFT, OnnxGraph

_HEAD = 64  # the size of an attention head, in every Whisper


def quantized(matrix: Any) -> tuple[Any, Any]:
    """Returns signed bytes, and a scale for each row.

    AVX2 adds each pair of neighbouring products in 16 bits. The usual guard against overflow gives up a
    bit of every weight, but it is enough that no pair's sum is larger than one weight may be.
    """
    pairs = matrix[:, ::2] + matrix[:, 1::2]
    largest = np.maximum(np.abs(matrix).max(axis=1), np.abs(pairs).max(axis=1))
    scales = np.maximum(largest, 1e-12) / 127
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class _Half(OnnxGraph):
    """The layers that the encoder and the decoder share."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Any], file: IO[bytes], location: str
    ) -> None:
        super().__init__(file, location)
        self._config, self._weights = config, weights
        self._heads = config["d_model"] // _HEAD

    def _floats(self, name: str) -> str:
        return self.store(name, np.asarray(self._weights[name], np.float32))

    def _norm(self, values: str, name: str) -> str:
        scale, bias = self._floats(f"{name}.weight"), self._floats(f"{name}.bias")
        return self.node("LayerNormalization", values, scale, bias, epsilon=1e-5)

    def _as_bytes(self, values: str) -> tuple[str, str]:
        """Quantizes each position by itself. With one scale for all, a few outliers would drown the rest."""
        largest = self.node("ReduceMax", self.node("Abs", values), self.integers(-1))
        scale = self.node("Max", self.node("Div", largest, self._number(127)), self._number(1e-12))
        scaled = self.node("Div", values, scale)
        return self.node("QuantizeLinear", scaled, self._number(1), self._zero()), scale

    def _linear(self, values: tuple[str, str], name: str) -> str:
        if f"{name}.bytes" not in self.tensors:
            self._store_matrix(name)
        numbers, scale = values
        factors = numbers, f"{name}.bytes", self._number(1), f"{name}.scales", self._zero()
        product = self.node("Mul", self.node("MatMulIntegerToFloat", *factors, domain=MICROSOFT), scale)
        has_bias = f"{name}.bias" in self._weights
        return self.node("Add", product, self._floats(f"{name}.bias")) if has_bias else product

    def _store_matrix(self, name: str) -> None:
        numbers, scales = quantized(np.asarray(self._weights[f"{name}.weight"], np.float32))
        self.store(f"{name}.bytes", numbers.T)
        self.store(f"{name}.scales", scales)

    def _self_attention(
        self, state: str, layer: str, past: Sequence[str] = (), now: Sequence[str] = ()
    ) -> str:
        name = f"{layer}.self_attn"
        normed = self._as_bytes(self._norm(state, f"{name}_layer_norm"))
        inputs = [self._linear(normed, f"{name}.{kind}_proj") for kind in "qkv"]
        attention = helper.make_node(
            "MultiHeadAttention",
            [*inputs, "", "", "", *past] if past else inputs,
            [name, *now],
            domain=MICROSOFT,
            num_heads=self._heads,
            unidirectional=int(bool(past)),
        )
        self.nodes.append(attention)
        return self.node("Add", state, self._linear(self._as_bytes(name), f"{name}.out_proj"))

    def _feed_forward(self, state: str, layer: str) -> str:
        normed = self._as_bytes(self._norm(state, f"{layer}.final_layer_norm"))
        wide = self.node("Gelu", self._linear(normed, f"{layer}.fc1"), domain=MICROSOFT)
        return self.node("Add", state, self._linear(self._as_bytes(wide), f"{layer}.fc2"))

    def _number(self, value: float) -> str:
        return self.constant(np.array(value, np.float32))

    def _zero(self) -> str:
        return self.constant(np.array(128, np.uint8))

    def _per_layer(self, name: str) -> list[str]:
        return [
            f"{name}.{number}.{kind}" for number in range(self._config["decoder_layers"]) for kind in "kv"
        ]


class Encoder(_Half):
    """Gives the keys and values that the decoder attends to.

    It takes a spectrogram, each step's position in the window, and the steps to keep after the first layer.
    """

    def build(self) -> bytes:
        state = "spectrogram"
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            kernel, bias = self._floats(f"{name}.weight"), self._floats(f"{name}.bias")
            convolved = self.node("Conv", state, kernel, bias, pads=(1, 1), strides=(stride,))
            state = self.node("Gelu", convolved, domain=MICROSOFT)
        positions = self.node("Gather", self._floats("encoder.embed_positions.weight"), "positions")
        state = self.node("Add", self.node("Transpose", state, perm=(0, 2, 1)), positions)
        for number in range(self._config["encoder_layers"]):
            layer = f"encoder.layers.{number}"
            state = self._feed_forward(self._self_attention(state, layer), layer)
            if number == 0:
                state = self.node("Gather", state, "kept", axis=1)
        encoded = self._as_bytes(self._norm(state, "encoder.layer_norm"))
        for number in range(self._config["decoder_layers"]):
            for kind, order in (("k", (2, 0, 3, 1)), ("v", (2, 0, 1, 3))):
                projected = self._linear(encoded, f"decoder.layers.{number}.encoder_attn.{kind}_proj")
                heads = self.node("Reshape", projected, self.integers(1, -1, self._heads, _HEAD))
                self.node("Transpose", heads, perm=order, output=f"sound.{number}.{kind}")
        inputs = [*_of_floats("spectrogram"), *_of_integers("positions", "kept")]
        return self.model(inputs, _of_floats(*self._per_layer("sound")))


class Decoder(_Half):
    """Takes rows of tokens, and gives the logits after each, and where in the sound the alignment heads look.

    `groups` is the shape in which the tokens attend to the sound: groups, tokens in each, heads, head's size.
    """

    def build(self, alignment_heads: Sequence[Sequence[int]]) -> bytes:
        positions = self.node("Gather", self._floats("decoder.embed_positions.weight"), "positions")
        state, looks = self.node("Add", self._embedded("tokens"), positions), []
        for number in range(self._config["decoder_layers"]):
            layer = f"decoder.layers.{number}"
            past, now = ([f"{tense}.{number}.{kind}" for kind in "kv"] for tense in ("past", "now"))
            state, scores = self._cross_attention(self._self_attention(state, layer, past, now), number)
            state = self._feed_forward(state, layer)
            if heads := [head for own, head in alignment_heads if own == number]:
                looks.append(self.node("Gather", scores, self.integers(*heads)))
        self.node("Concat", *looks, axis=0, output="attention")
        head = "proj_out" if "proj_out.weight" in self._weights else "decoder.embed_tokens"
        logits = self._linear(self._as_bytes(self._norm(state, "decoder.layer_norm")), head)
        self.node("Identity", logits, output="logits")
        tokens = _of_integers("tokens", "positions", "groups")
        inputs = [*tokens, *_of_floats(*self._per_layer("sound"), *self._per_layer("past"))]
        return self.model(inputs, _of_floats("logits", "attention", *self._per_layer("now")))

    def _embedded(self, tokens: str) -> str:
        """Reads the embeddings from the matrix that also gives the logits, so that it is stored once."""
        self._store_matrix(name := "decoder.embed_tokens")
        columns = self.node(
            "Cast", self.node("Gather", f"{name}.bytes", tokens, axis=1), to=TensorProto.FLOAT
        )
        scaled = self.node("Mul", columns, self.node("Gather", f"{name}.scales", tokens))
        return self.node("Transpose", scaled, perm=(1, 2, 0))

    def _cross_attention(self, state: str, number: int) -> tuple[str, str]:
        """Returns the new state, and each head's scores."""
        name = f"decoder.layers.{number}.encoder_attn"
        queries = self._linear(self._as_bytes(self._norm(state, f"{name}_layer_norm")), f"{name}.q_proj")
        queries = self.node("Reshape", self.node("Mul", queries, self._number(_HEAD**-0.5)), "groups")
        queries = self.node("Transpose", queries, perm=(2, 0, 1, 3))
        scores = self.node("MatMul", queries, f"sound.{number}.k")
        heads = self.node("MatMul", self.node("Softmax", scores), f"sound.{number}.v")
        heads = self.node("Transpose", heads, perm=(1, 2, 0, 3))
        joined = self.node("Reshape", heads, self.node("Shape", state))
        return self.node("Add", state, self._linear(self._as_bytes(joined), f"{name}.out_proj")), scores


def _of_integers(*names: str) -> list[Any]:
    return [helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in names]


def _of_floats(*names: str) -> list[Any]:
    return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
