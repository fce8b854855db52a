"""The outputs of LightGBM's trees, from its text format, for many rows at once.

LightGBM walks one row down one tree, and the processor cannot foresee its turns. Here a block of
rows meets each cut in turn, which needs no branch and is vectorised. The sums are LightGBM's own.
"""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dhgnn_cli.compiling import loop_kernel

BLOCK = 256
# The bits of LightGBM's `decision_type` that say where a gap goes, and whether training saw any.
GAP_GOES_LEFT, SAW_GAPS = 2, 8


@dataclass(frozen=True)
class Forest:
    inputs: int
    width: int
    """Trees per round."""
    starts: np.ndarray
    """Each tree's first cut. A tree has one leaf more than it has cuts."""
    cuts: np.ndarray
    """Per cut: its column, its left and its right child, and the one that a gap goes to. Children
    come after their parent, and leaves are numbered from -1 downwards."""
    thresholds: np.ndarray
    leaves: np.ndarray

    @classmethod
    def parse(cls, text: str) -> Self:
        def field(name: str, kind: type = np.int32) -> np.ndarray:
            return np.array(" ".join(re.findall(rf"\n{name}=(.*)", text)).split(), kind)

        exact, rules = field("threshold", np.float64), field("decision_type")
        # Where training saw no gap, one counts as 0.
        gap_goes_right = np.where(rules & SAW_GAPS, rules & GAP_GOES_LEFT == 0, exact < 0)
        left, right = field("left_child"), field("right_child")
        cuts = field("split_feature"), left, right, np.where(gap_goes_right, right, left)
        with np.errstate(over="ignore"):
            rounded = exact.astype(np.float32)
            # Rounded down, a threshold parts float32 values as the exact one does.
            below = np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        return cls(
            int(field("max_feature_idx")[0]) + 1,
            int(field("num_tree_per_iteration")[0]),
            np.append(0, np.cumsum(field("num_leaves") - 1, dtype=np.int64)),
            np.stack(cuts, axis=1, dtype=np.int32),
            below,
            field("leaf_value", np.float64),
        )

    @property
    def rounds(self) -> int:
        return (len(self.starts) - 1) // self.width

    def outputs(self, table: np.ndarray) -> np.ndarray:
        """float32 (rows, width)."""
        if table.shape[1] != self.inputs:
            raise ValueError(f"The trees read {self.inputs} columns, not {table.shape[1]}.")
        found, places = np.empty((len(table), self.width), np.float32), np.empty(BLOCK, np.int32)
        for top in range(0, len(table), BLOCK):
            columns = np.ascontiguousarray(table[top : top + BLOCK].T, np.float32)
            sums = np.zeros((self.width, columns.shape[1]))
            _add_trees(self.starts, self.cuts, self.thresholds, self.leaves, columns, places, sums)
            found[top : top + BLOCK] = sums.T
        return found


@loop_kernel("void(i8[::1], i4[:, ::1], f4[::1], f8[::1], f4[:, ::1], i4[::1], f8[:, ::1])")
def _add_trees(
    starts: Any, cuts: Any, thresholds: Any, leaves: Any, columns: Any, places: Any, sums: Any
) -> None:
    width, rows = sums.shape
    for tree in range(len(starts) - 1):
        first, end = starts[tree], starts[tree + 1]
        for row in range(rows):
            places[row] = 0 if end > first else -1
        for cut in range(first, end):
            here, column, threshold = np.int32(cut - first), cuts[cut, 0], thresholds[cut]
            left, right, gap = cuts[cut, 1], cuts[cut, 2], cuts[cut, 3]
            for row in range(rows):
                value, place = columns[column, row], places[row]
                child = right if value > threshold else gap
                child = left if value <= threshold else child
                # Written as a choice, it becomes a masked store, which some processors crawl at.
                places[row] = place + (place == here) * (child - here)
        for row in range(rows):
            sums[np.uint64(tree % width), row] += leaves[np.uint64(first + tree + ~places[row])]
