"""vLLM inside this process, for a machine with a GPU and no server."""

import json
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
        from vllm.sampling_params import StructuredOutputsParams

        for batch in batched(enumerate(prompts), _BATCH):
            parameters = [
                SamplingParams(
                    structured_outputs=StructuredOutputsParams(json=prompt.answer.json_schema()),
                    **sampling(self.settings, attempt),
                )
                for _, prompt in batch
            ]
            outputs = _engine(self.settings.model, json.dumps(self.settings.options, sort_keys=True)).chat(
                [prompt.messages() for _, prompt in batch],
                parameters,
                use_tqdm=False,
                chat_template_kwargs={"enable_thinking": False},
            )
            for (position, _), output in zip(batch, outputs, strict=True):
                yield position, finished(output.outputs[0].text, output.outputs[0].finish_reason)


@cache
def _engine(model: str, options: str) -> Any:
    """One engine serves every stage: it takes most of the GPU's memory, and minutes to start."""
    from vllm import LLM

    try:
        return LLM(model, **json.loads(options))
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise RoredError(f"llm.model = {model}: vLLM could not start with it and llm.options ({error})") from error
