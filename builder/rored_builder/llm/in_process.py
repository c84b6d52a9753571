"""vLLM inside this process, for a machine with a GPU and no server."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from rored.batching import batched
from rored.errors import RoredError, needs_extra
from rored_builder.llm.protocol import ChatSettings, Prompt, Rejected, finished, sampling

_BATCH = 1024  # the most that a kill can lose


@dataclass(frozen=True)
class VllmChat:
    settings: ChatSettings

    def __post_init__(self) -> None:
        with needs_extra("vllm"):
            import vllm  # noqa: F401 - a missing extra shows now, though the model loads only when it is needed

    def complete(self, prompts: Sequence[Prompt], attempt: int) -> Iterator[tuple[int, str | Rejected]]:
        from vllm import SamplingParams
        from vllm.exceptions import VLLMError
        from vllm.sampling_params import StructuredOutputsParams

        for batch in batched(enumerate(prompts), _BATCH):
            engine = _engine(self.settings.model, json.dumps(self.settings.options, sort_keys=True))
            # gpt-oss must open its reply with channel tokens, which a schema would forbid from the first token on.
            channels = engine.model_config.hf_config.model_type == "gpt_oss"
            parameters = [
                SamplingParams(
                    structured_outputs=None if channels else StructuredOutputsParams(json=prompt.answer.json_schema()),
                    skip_special_tokens=not channels,
                    **sampling(self.settings, attempt),
                )
                for _, prompt in batch
            ]
            conversations = [prompt.messages() for _, prompt in batch]
            try:
                outputs = engine.chat(
                    conversations, parameters, use_tqdm=False, chat_template_kwargs={"enable_thinking": False}
                )
            except VLLMError as error:
                raise RoredError(f"llm.model = {self.settings.model}: vLLM failed ({error})") from error
            for (position, _), output in zip(batch, outputs, strict=True):
                reply = output.outputs[0]
                yield position, finished(_final_channel(reply.text) if channels else reply.text, reply.finish_reason)


def _final_channel(text: str) -> str:
    found = re.search(r"<\|channel\|>final.*?<\|message\|>(.*?)(?:<\||\Z)", text, re.DOTALL)
    return found[1] if found else ""


@cache
def _engine(model: str, options: str) -> Any:
    """One engine serves every stage: it takes most of the GPU's memory, and minutes to start."""
    from vllm import LLM
    from vllm.exceptions import VLLMError

    try:
        return LLM(model, **json.loads(options))
    except (OSError, RuntimeError, TypeError, ValueError, VLLMError) as error:
        raise RoredError(f"llm.model = {model}: vLLM could not start with it and llm.options ({error})") from error
