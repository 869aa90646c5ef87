"""Entry ids, and fetching their files from RCSB and AlphaFold DB."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from qbiokernel.downloads import data_folder, fetch, fetch_bytes
from qbiokernel.errors import DownloadError, InputError, NotFoundError

RCSB_URL = "https://files.rcsb.org"  # QBIOKERNEL_RCSB_URL changes it
EXTENDED_IDS_URL = "https://files-beta.wwpdb.org"  # for entries that have no four-character id
ALPHAFOLD_URL = "https://alphafold.ebi.ac.uk"  # QBIOKERNEL_ALPHAFOLD_URL changes it
ID_EXAMPLES = "1hv4, 1hv4_A, pdb_00001hv4 or AF-P69905"

_FLAGS = re.ASCII | re.IGNORECASE
_CHAIN = r"(?:[_:](?P<chain>[a-z0-9]{1,4}))?"
_SHORT = re.compile(rf"(?:pdb_0000)?(?P<code>[1-9][a-z0-9]{{3}}){_CHAIN}", _FLAGS)
_EXTENDED = re.compile(rf"(?P<code>pdb_[a-z0-9]{{8}}){_CHAIN}", _FLAGS)
_UNIPROT = r"(?:[OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2})(?:-\d{1,3})?"
_ALPHAFOLD = re.compile(rf"(?P<code>AF-{_UNIPROT})(?P<fragment>-F\d{{1,3}})?{_CHAIN}", _FLAGS)


@dataclass(frozen=True)
class EntryId:
    """A well-formed id.

    Attributes
    ----------
    code : str
        ``1hv4``, ``pdb_10001abc`` or ``AF-P69905-F1``.
    chain : str or None
        The one chain that was asked for.
    """

    code: str
    chain: str | None = None

    def __str__(self) -> str:
        return self.code if self.chain is None else f"{self.code}_{self.chain}"


def parse_id(text: str) -> EntryId:
    """Return the entry that `text` names. The file system is never consulted."""
    text = text.strip()
    if match := _SHORT.fullmatch(text) or _EXTENDED.fullmatch(text):
        return EntryId(match["code"].lower(), match["chain"])
    if match := _ALPHAFOLD.fullmatch(text):
        return EntryId((match["code"] + (match["fragment"] or "-F1")).upper(), match["chain"])
    raise InputError(f"{text!r} is not an id such as {ID_EXAMPLES}")


def fetch_entry(entry: EntryId) -> Path:
    """Return the path of an entry's mmCIF file, which is downloaded on first use."""
    predicted = entry.code.startswith("AF-")
    path = data_folder() / "entries" / f"{entry.code}.{'cif' if predicted else 'cif.gz'}"
    if path.exists():
        return path
    try:
        if predicted:
            return fetch(_prediction_url(entry.code), path)
        return _fetch_deposited(entry.code, path)
    except NotFoundError as error:
        archive = "AlphaFold DB" if predicted else "the PDB"
        raise NotFoundError(f"{archive} has no entry {entry.code}: check the id") from error


def _fetch_deposited(code: str, path: Path) -> Path:
    mirror = os.environ.get("QBIOKERNEL_RCSB_URL", "").rstrip("/")
    extended = code.startswith("pdb_")
    address = f"/download/{code if extended else code.upper()}.cif.gz"
    try:
        return fetch((mirror or RCSB_URL) + address, path)
    except NotFoundError:
        if mirror or not extended:
            raise
        return fetch(EXTENDED_IDS_URL + address, path)


def _prediction_url(code: str) -> str:
    """Ask AlphaFold DB for the current file: versions change, and old ones vanish."""
    base = os.environ.get("QBIOKERNEL_ALPHAFOLD_URL", "").rstrip("/") or ALPHAFOLD_URL
    question = f"{base}/api/prediction/{code.removeprefix('AF-').rpartition('-')[0]}"
    answer = fetch_bytes(question, max_bytes=2**24)
    try:
        urls = [urljoin(question, prediction["cifUrl"]) for prediction in json.loads(answer)]
    except (ValueError, KeyError, TypeError) as error:
        raise DownloadError(f"{question} did not answer with a list of predictions") from error
    # The answer may list a protein's isoforms and fragments too.
    matching = [url for url in urls if f"{code}-" in url]
    if not matching and len(urls) == 1 and code.endswith("-F1"):
        matching = urls
    if not matching:
        raise NotFoundError(f"{question} does not list {code}")
    if urlsplit(matching[0])[:2] != urlsplit(base)[:2]:
        raise DownloadError(f"{question} points to another host, so {matching[0]} was not fetched")
    return matching[0]
