"""Products of a CSR matrix with dense ones, and products of rows at its entries."""

from typing import Any, NamedTuple

from torch import Tensor

from dhgnn_cli.compiling import variant
from dhgnn_cli.ops.cpu.launch import BLOCK, Floats, Indices, helper, kernel, parts_for, routine
from dhgnn_cli.ops.cpu.simd import LANES, load, loader, splat, splatter, store, total


class Csr(NamedTuple):
    rows: int
    width: int
    starts: Indices
    columns: Indices
    values: Floats
    by_column: Floats
    """The dense matrix that has a row for each column."""
    by_row: Floats
    onto: Floats = None
    """What the first `onto_rows` rows of a product are added to."""
    onto_rows: int = 0
    onto_step: int = 0


def _row_product(lanes: int) -> Any:
    fetch, fill, whole = loader(lanes), splatter(lanes), lanes > LANES

    @helper
    @variant(lanes)
    def stretch(entries: Any, dense: Floats, onto: Floats, out: Floats, count: int) -> None:
        columns, values, first, end, width, adds = entries
        count = lanes if whole else count
        sums = fetch(onto, count) if adds else fill(0)
        for entry in range(first, end):
            sums += fetch(dense + columns[entry] * width, count) * values[entry]
        store(out, count, sums)

    return stretch


_eight, _four, _one = (_row_product(vectors * LANES) for vectors in (8, 4, 1))


@routine
def multiply_rows(a: Csr, top: int, bottom: int) -> None:
    _, width, starts, columns, values, dense, out, onto, onto_rows, onto_step = a
    for row in range(top, bottom):
        first, end, adds = starts[row], starts[row + 1], row < onto_rows
        # Only a product in place has a step, and there a row without entries gains nothing.
        j = width if adds and onto_step and first == end else 0
        entries = (columns, values, first, end, width, adds)
        while j < width:
            read, start, to = dense + j, onto + (row * onto_step + j), out + (row * width + j)
            if width - j >= 8 * LANES:
                _eight(entries, read, start, to, width - j)
                j += 8 * LANES
            elif width - j >= 4 * LANES:
                _four(entries, read, start, to, width - j)
                j += 4 * LANES
            else:
                _one(entries, read, start, to, width - j)
                j += LANES


@kernel(Csr)
def _multiply(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        multiply_rows(a, top, min(top + BLOCK, a.rows))


@kernel(Csr)
def _sample(arguments: Any, part: int, parts: int) -> None:
    a = arguments[0]
    for top in range(part * BLOCK, a.rows, parts * BLOCK):
        for row in range(top, min(top + BLOCK, a.rows)):
            left = a.by_row + row * a.width
            for entry in range(a.starts[row], a.starts[row + 1]):
                right, sums = a.by_column + a.columns[entry] * a.width, splat(0)
                for j in range(0, a.width, LANES):
                    sums += load(left + j, a.width - j) * load(right + j, a.width - j)
                a.values[entry] = total(sums)


def sparse_product(
    starts: Tensor, columns: Tensor, values: Tensor, dense: Tensor, bias: Tensor | None
) -> Tensor:
    rows, width = len(starts) - 1, dense.shape[1]
    out, onto = dense.new_empty(rows, width), () if bias is None else (bias.contiguous(), rows)
    arrays = (starts, columns, values.contiguous(), dense.contiguous(), out)
    _multiply(Csr(rows, width, *arrays, *onto), parts_for(rows))
    return out


def planned_product(matrix: Any, dense: Tensor, out: Tensor) -> Csr:
    """`matrix` is a SparseMatrix. The tensors must be contiguous."""
    rows, width = out.shape
    return Csr(rows, width, matrix.pattern.starts, matrix.columns, matrix.values, dense, out)


def add_product(out: Tensor, filled: int, matrix: Any, dense: Tensor) -> None:
    """out += matrix @ dense, where the rows of `out` past `filled` count as zeros."""
    plan = planned_product(matrix, dense, out)
    _multiply(plan._replace(onto=out, onto_rows=filled, onto_step=plan.width), parts_for(len(out)))


def sampled_product(starts: Tensor, columns: Tensor, left: Tensor, right: Tensor) -> Tensor:
    out = left.new_empty(len(columns))
    arguments = Csr(
        len(left), left.shape[1], starts, columns, out, right.contiguous(), left.contiguous()
    )
    _sample(arguments, parts_for(len(left)))
    return out
