"""Groups of trials with identical or nearly identical criteria, found by MinHash."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from amendpp.criteria import parse_criteria

_HASHES, _BAND = 64, 4
_SIMILAR = 0.7
"""The estimated share of three-word runs in common. With 64 hashes, the estimate is good to about 0.06."""
_WORD = re.compile(rb"[a-z]{2,}|\d+")
_MULTIPLIERS = np.array([crc32(bytes([seed]) * 4) | 1 for seed in range(_HASHES)], dtype=np.uint32)[:, None]
_MIX = np.uint32(0x9E3779B1)


def signature(text: str) -> bytes:
    """A short sketch of a text, the same in any layout."""
    spelled = " ".join(criterion.text for criterion in parse_criteria(text)).lower().encode(errors="replace")
    words = np.array([0, *map(crc32, _WORD.findall(spelled)), 0, 0], dtype=np.uint32)
    runs = (words[:-2] * _MIX + words[1:-1]) * _MIX + words[2:]
    return bytes(((runs ^ (runs >> 15)) * _MULTIPLIERS).min(axis=1).tobytes())


def group(signatures: list[bytes]) -> NDArray[np.int32]:
    """A group number for each signature. Similarity chains: if A is like B and B like C, all are one group."""
    sketches = np.frombuffer(b"".join(signatures), dtype=np.uint32).reshape(-1, _HASHES)
    links = []
    for start in range(0, _HASHES, _BAND):
        band = sketches[:, start : start + _BAND]
        order = np.lexsort([*sketches[:, :: _HASHES // 4].T, *band.T])
        for step in (1, 2, 3):  # neighbours in a bucket, so that a bucket of any size costs the same for each member
            first, second = order[:-step], order[step:]
            shared = np.flatnonzero((band[first] == band[second]).all(axis=1))
            alike = shared[(sketches[first[shared]] == sketches[second[shared]]).mean(axis=1) >= _SIMILAR]
            links.append(np.stack([first[alike], second[alike]]).astype(np.int32))
    edges = np.concatenate(links, axis=1)
    graph = sparse.coo_array((np.ones(edges.shape[1], dtype=bool), tuple(edges)), shape=(len(sketches),) * 2)
    groups: NDArray[np.int32] = sparse.csgraph.connected_components(graph, directed=False)[1]
    return groups
