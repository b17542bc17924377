"""What the training papers say about each leaderboard: counts, ranges and hashed terms."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg.extract.models.terms import Floats, Sparse, TermMatrix, enlarged


@dataclass(frozen=True)
class Statistics:
    labels: Sparse
    """Papers by leaderboards: how many scores each paper has there."""
    topics: TermMatrix
    """Each paper's most telling terms, as a TF-IDF vector of length 1."""
    topic_idf: Floats
    headers: TermMatrix
    """For each leaderboard and term, the papers that have it in the headers of a labelled cell."""
    captions: TermMatrix
    places: TermMatrix
    series_values: TermMatrix
    """The digits of all scores in the series of labelled cells. Later papers copy these."""
    label_values: TermMatrix
    aligned: Floats
    """For each leaderboard, the papers in which a labelled cell was found."""
    ranges: Floats
    """For each leaderboard, its lowest, median and highest score, or NaN."""

    def padded(self, leaderboards: int) -> "Statistics":
        """With room for further leaderboards, of which nothing is known."""
        added = leaderboards - len(self.aligned)
        return replace(
            self,
            labels=enlarged(self.labels, self.labels.shape[0], leaderboards),
            headers=self.headers.padded(leaderboards),
            captions=self.captions.padded(leaderboards),
            places=self.places.padded(leaderboards),
            series_values=self.series_values.padded(leaderboards),
            label_values=self.label_values.padded(leaderboards),
            aligned=np.pad(self.aligned, (0, added)),
            ranges=np.pad(self.ranges, ((0, added), (0, 0)), constant_values=np.nan),
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, TermMatrix):
                arrays[f"{field.name}.hashes"] = value.hashes
                value = value.matrix
            if isinstance(value, csr_array):
                arrays[f"{field.name}.data"] = value.data.astype(np.float16)
                arrays[f"{field.name}.indices"] = value.indices.astype(np.int32)
                arrays[f"{field.name}.starts"] = value.indptr.astype(np.int32)
                arrays[f"{field.name}.shape"] = np.array(value.shape)
            else:
                arrays[field.name] = value
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Statistics":
        with np.load(path, allow_pickle=False) as arrays:

            def restored(name: str) -> Any:
                if name in arrays:
                    return arrays[name]
                data = arrays[f"{name}.data"].astype(np.float32)
                layout = (data, arrays[f"{name}.indices"], arrays[f"{name}.starts"])
                matrix = csr_array(layout, shape=tuple(arrays[f"{name}.shape"]))
                hashes = arrays.get(f"{name}.hashes")
                return matrix if hashes is None else TermMatrix(hashes, matrix)

            return cls(**{field.name: restored(field.name) for field in fields(cls)})
