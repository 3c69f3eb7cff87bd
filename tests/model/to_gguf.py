"""Converts a SmolLM2 checkpoint to the GGUF file that llama.cpp loads, without PyTorch.

usage: to_gguf.py CHECKPOINT_FOLDER OUTPUT_FILE
"""

import json
import struct
import sys
from pathlib import Path

import numpy
from gguf import MODEL_ARCH, GGUFWriter, TokenType, get_tensor_name_map


def read_tensors(path):
    """Yields the name and float32 values of each bfloat16 tensor in a safetensors file."""
    with path.open("rb") as file:
        (header_size,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                sys.exit(f"{name} is {entry['dtype']}, but only BF16 can be read")
            first, end = entry["data_offsets"]
            file.seek(8 + header_size + first)
            # A bfloat16 is the high half of a float32.
            halves = numpy.zeros(((end - first) // 2, 2), "<u2")
            halves[:, 1] = numpy.frombuffer(file.read(end - first), "<u2")
            yield name, halves.view("<f4").reshape(entry["shape"])


def pair_rotary_rows(matrix, head_size):
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    half = head_size // 2
    heads = range(0, len(matrix), head_size)
    return matrix[[head + i + side for head in heads for i in range(half) for side in (0, half)]]


def write_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def write_tokenizer(writer, config, tokenizer):
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def write_weights(writer, config, path):
    names = get_tensor_name_map(MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, values in read_tensors(path):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = pair_rotary_rows(values, head_size)
        # llama.cpp wants the norms' vectors at full precision.
        precision = "<f4" if values.ndim == 1 else "<f2"
        writer.add_tensor(names.get_name(name, [".weight"]), values.astype(precision))


def main(checkpoint, output):
    config = json.loads((checkpoint / "config.json").read_bytes())
    writer = GGUFWriter(output, "llama")
    write_shape(writer, config)
    write_tokenizer(writer, config, json.loads((checkpoint / "tokenizer.json").read_bytes()))
    write_weights(writer, config, checkpoint / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
