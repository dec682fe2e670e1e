"""Tiny random models of many architectures, with a tokenizer made on the spot."""

import copy
import re
from functools import cache

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from latentgraph.core.records import Run
from latentgraph.methods import method_named
from latentgraph.methods.prompts import PAPER, read_prompts
from latentgraph.model.loading import wrap

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
GROUPED = {"num_key_value_heads": 2, "head_dim": 16}
# Model type and settings, and whether the prefix can be shared.
ARCHITECTURES = {
    "llama": ("llama", GROUPED, True),
    "qwen2": ("qwen2", GROUPED, True),
    "qwen3": ("qwen3", GROUPED, True),
    "gemma": ("gemma", GROUPED, True),
    "gemma2": (
        "gemma2",
        GROUPED | {"attn_logit_softcapping": 8.0, "query_pre_attn_scalar": 4},
        True,
    ),
    "gemma3-short-window": ("gemma3_text", GROUPED | {"sliding_window": 40}, True),
    "mistral": ("mistral", GROUPED, True),
    "mistral-short-window": ("mistral", GROUPED | {"sliding_window": 40}, True),
    "phi": ("phi", {}, True),
    "phi3": ("phi3", {}, True),
    "gpt-neox": ("gpt_neox", {}, True),
    "gpt2": ("gpt2", {}, True),
    "falcon": ("falcon", {}, None),  # depends on the version of transformers
    "falcon-alibi": ("falcon", {"alibi": True}, False),
    "bloom": ("bloom", {}, False),
    "lfm2": (
        "lfm2",
        GROUPED | {"layer_types": ["full_attention", "conv", "full_attention"]},
        False,
    ),
}


@cache
def _trained(size):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=["<s>", "<|start|>", "<|end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator([PAPER.read_text(encoding="utf-8"), " x" * 50], trainer)
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return core


def tokenizer(template=TEMPLATE, size=800):
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=_trained(size),
        bos_token="<s>",
        eos_token="<|end|>",
        chat_template=template,
    )


def network(kind="llama", seed=0, **settings):
    shape = {
        "vocab_size": len(tokenizer()),
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "max_position_embeddings": 1024,
        "initializer_range": 0.25,  # large enough that what is written depends on the patch
        "tie_word_embeddings": False,
        "bos_token_id": 0,
        "eos_token_id": 2,
        "pad_token_id": 2,
    }
    config = transformers.AutoConfig.for_model(kind, **shape | settings)
    torch.manual_seed(seed)
    made = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager")
    return made.eval()


def model(architecture="llama", template=TEMPLATE, device="cpu", dtype=torch.float32):
    """The model as latentgraph loads it, and an untouched copy of its network."""
    kind, settings, _ = ARCHITECTURES[architecture]
    stock = network(kind, **settings).to(device, dtype)
    return wrap(architecture, "0", copy.deepcopy(stock), tokenizer(template)), stock


def adapted(folder, base):
    """Saves a LoRA adapter for the usual network, and returns the two together."""
    import peft

    lora = peft.LoraConfig(target_modules=["q_proj", "down_proj"], init_lora_weights=False)
    both = peft.get_peft_model(network(), lora).eval()
    both.save_pretrained(folder, save_embedding_layers=False)
    lora.base_model_name_or_path = str(base)
    lora.save_pretrained(folder)
    return both


class LongWords:
    """In the place of spaCy, where the choice of words is not what is being tested."""

    def content_words(self, text):
        return [word.span() for word in re.finditer(r"\w{4,}", text)]


def method(model, tagger, run):
    return method_named(run.method)(model, tagger, run)


def run(model, **settings):
    usual = {
        "method": "paper",
        "layers": tuple(range(model.depth + 1)),
        "max_new_tokens": 12,
        "token_set": "last",
        "target_layer": 0,
    }
    return Run("test", read_prompts(), **usual | settings)
