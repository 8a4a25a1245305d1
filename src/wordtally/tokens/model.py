"""The scheme of a Hugging Face tokenizer: each distinct chunk is encoded once, if that is safe."""

from itertools import chain

from wordtally._native.tokenize.encoder import Encoder
from wordtally.errors import InputError
from wordtally.options.model import Model
from wordtally.tokens.pipelines import safe_cuts
from wordtally.tokens.scheme import PYTHON_SLOWNESS, Cuts, Scheme

CHUNK_SLOWNESS = 8
OLD_COPIES, COMPILED_COPIES = 400, 64  # the library's memory for each byte that it encodes at once
TRIAL = (
    " It's  low,\ttide_2 \r\n\n  (ΟΔΟΣ x\x01 \u200b e\u0301 \u0301a\u00a0 b\u3000\n"
    "\u0600 潮。水，ﬁ/\n/ 12345 \ufeff ▁ end. \n"
)


def _cuts_agree(model: Model, scheme: Scheme) -> bool:
    """Whether the library gives a trial text the same tokens in chunks as it does whole.

    safe_cuts() knows the steps as they are documented. This guards against a library, or a table
    of normal forms within the tokenizer, that does something else.
    """
    data, scanner, chunks = TRIAL.encode(), scheme.scanner(), []
    while (cut := scanner.next_cut(data, 1, len(data))) > 0:
        chunks.append(data[:cut].decode())
        data = data[cut:]
    chunks.append(data.decode())
    apart = model.encode(model.loaded.separator)
    joined = model.encode(model.loaded.separator.join(chunks))
    alone = list(chain.from_iterable(map(model.encode, chunks)))
    return model.encode(TRIAL) == alone == [id for id in joined if [id] != apart]


def model_scheme(model: Model) -> Scheme:
    tokenizer, steps, _, _ = model.loaded
    whole = Scheme(
        b"",
        Encoder(model.encode, tokenizer.id_to_token),
        slowness=PYTHON_SLOWNESS,
        exact=True,
        whole=True,
        memory=model.memory,
        copies=OLD_COPIES if hasattr(tokenizer, "to_str") else COMPILED_COPIES,
        cuts=Cuts(),
    )
    if (cuts := safe_cuts(steps)) is None:
        return whole
    chunked = whole._replace(slowness=CHUNK_SLOWNESS, whole=False, cuts=cuts, can_wait=True)
    try:
        return chunked if _cuts_agree(model, chunked) else whole
    except (InputError, ValueError):  # the trial holds unknown text, or no scanner has these cuts
        return whole
