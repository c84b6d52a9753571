"""A dataset or model named by its folder or by its id on the Hugging Face Hub."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from rored.errors import RoredError

_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(.+))?")


def local_folder(
    name: str | Path,
    kind: Literal["dataset", "model"],
    patterns: Sequence[str] | None = None,
) -> Path:
    """The folder itself, or the files of `namespace/name[@revision]` that match `patterns`, downloaded."""
    path = Path(name)
    if path.is_dir():
        return path
    hub_id = _HUB_ID.fullmatch(str(name))
    # A missing folder inside an existing one is a typing mistake, and its name is not sent anywhere.
    if not hub_id or path.exists() or path.parent.is_dir():
        raise RoredError(f"{name}: not a {kind} folder, nor a Hub id such as namespace/name")

    import httpx2
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            hub_id[1],
            repo_type=kind,
            revision=hub_id[2],
            allow_patterns=list(patterns) if patterns else None,
        )
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise RoredError(f"{name}: no such folder, and the Hub gave no such {kind} ({cause})") from error
    return Path(folder)


def public_name(name: str) -> str:
    """A Hub id as it is, an address without the secret that a signed one holds, and only the last part of a path."""
    if name.lower().startswith(("http://", "https://")):
        return re.sub(r"(?<=//)[^/]*@|[?#].*", "", name)
    local = Path(name).is_absolute() or name.startswith(("~", ".")) or os.path.exists(name)  # noqa: PTH110 - never raises
    return Path(name).name if local else name
