"""Getting the embedding model. It is kept in the user's cache folder, and shared by all their projects."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub import snapshot_download

from kyro.domain.errors import invalid
from kyro.domain.text import shorten
from kyro.store import user_folders

FILES = ["onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]


def load_model(name: str, show: Callable[[str], None]) -> TextEmbedding:
    """Load a mean-pooled ONNX sentence model. `name` is a Hugging Face repository or an absolute folder."""
    cache = user_folders.cache() / "models"
    folder = name if Path(name).is_absolute() else _fetch(name, cache, show)
    # fastembed's own name for a model would bring its own file layout.
    alias = f"kyro:{name}"
    if all(known["model"].lower() != alias.lower() for known in TextEmbedding.list_supported_models()):
        # It asks for the dimension, and embeds without it.
        TextEmbedding.add_custom_model(alias, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    try:
        return TextEmbedding(alias, cache_dir=folder, specific_model_path=folder)
    except Exception as error:  # The tokenizer and the ONNX runtime share no narrower class.
        remedy = f"check that memory.model has {', '.join(FILES)}; delete a damaged download from {cache}"
        raise invalid(f"cannot load the model {name}: {shorten(str(error), 300)}", remedy) from None


def _fetch(name: str, cache: Path, show: Callable[[str], None]) -> str:
    """Return the model's folder, downloading it if needed. fastembed's own download retries slowly when offline."""
    with suppress(OSError, ValueError):
        folder = snapshot_download(name, cache_dir=cache, allow_patterns=FILES, local_files_only=True)
        if all(Path(folder, file).exists() for file in FILES):
            return folder
    show(f"Downloading {name} to {cache}, once.")
    try:
        user_folders.make_cache()
        return snapshot_download(name, cache_dir=cache, allow_patterns=FILES)
    except Exception as error:  # Its HTTP client's errors come through as they are.
        remedy = "check the network and memory.model, or search by words alone with --text-only"
        raise invalid(f"cannot download the model {name}: {shorten(str(error), 300)}", remedy) from None
