from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dhgnn_cli.analysis.terms import MEASURE_TITLES, MOST_HOPS, directions, has_ratios, label_kind
from dhgnn_cli.cli import options, render

MOST_CLASSES_PRINTED = 20


def command(
    dataset: options.Dataset = "demo",
    hops: Annotated[int, Option(min=1, max=MOST_HOPS, help="How far to look.")] = 5,
    out: Annotated[
        Path | None, Option(help="Write each node's own ratios to this CSV or Parquet file.")
    ] = None,
    by_row: Annotated[
        bool, Option("--by-row", help="Show class matrices with each row summing to one.")
    ] = False,
    features: Annotated[
        bool, Option("--features", help="Measure feature similarity on a labelled graph too.")
    ] = False,
    exact: Annotated[
        bool, Option("--exact", help="Measure every node, however long it takes.")
    ] = False,
    sources: Annotated[
        int | None,
        Option(min=1, help="Search from this many nodes.", show_default="all, unless that is slow"),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the samples of nodes and walks.")] = 0,
    undirected: options.Undirected = False,
    json: options.Json = False,
    runs_dir: options.RunsDir = options.DEFAULT_RUNS_DIR,
    data_dir: options.DataDir = None,
) -> None:
    """Measure how alike neighbours are, by hop and by direction."""
    from dhgnn_cli.analysis.profile import profile
    from dhgnn_cli.data.load import load_graph
    from dhgnn_cli.data.storage import check_output
    from dhgnn_cli.export import check_destination, write_columns
    from dhgnn_cli.reporting.figures import draw
    from dhgnn_cli.store import Analysis, Store, slug

    if out:
        check_destination(out)
    graph = load_graph(dataset, data_dir, undirected=undirected)
    if out:
        check_output(out, graph, data_dir)
    found = profile(graph, hops, exact=exact, sources=sources, seed=seed, features=features)
    result: dict[str, Any] = found.result | {"show_by_row": by_row}
    name = slug(graph.name, "undirected") if undirected else slug(graph.name)
    store, analysis = Store(runs_dir), Analysis("homophily", name, result)
    store.save_analysis(analysis)
    if out:
        write_columns(out, found.columns())
    figures = draw(store, analysis)

    (render.as_json if json else show)(result)
    if sampled := result["sampled"]:
        sizes = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in sampled.items())
        render.note(
            f"Ratios with an interval come from a sample of nodes ({sizes})"
            f"{', and the other nodes have empty cells' if out else ''}."
            " --exact measures every node."
        )
    if out:
        render.note(f"Per-node values: {out}")
    render.note(f"Figure: {' and '.join(map(str, figures))}")


def show(result: dict[str, Any]) -> None:
    kind = "directed" if result["directed"] else "undirected"
    of_classes = label_kind(result) == "class"
    overall = (result["measures"] if of_classes else {}) | {"reciprocity": result["reciprocity"]}
    render.table(
        f"{result['dataset']}: {result['nodes']:,} nodes, {result['edges']:,} {kind} edges",
        [name.capitalize() for name in overall],
        [[number(value) for value in overall.values()]],
        text_columns=0,
    )
    ways = directions(result)
    if has_ratios(result):
        chance = "" if of_classes else f"; random pairs: {number(result['random_pairs'])}"
        show_hops(f"{MEASURE_TITLES[label_kind(result)]} by exact distance{chance}", result, ways)
        if result["walk"]:
            show_hops("Homophily by random walk", result["walk"], ways)
    if similarity := result["feature_similarity"]:
        title = f"Feature cosine by random walk; random pairs: {number(similarity['random_pairs'])}"
        show_hops(title, similarity, ways, counted="Count")
    if result["class_matrix"]:
        show_matrices(result)
    for sentence in result["summary"]:
        render.say(sentence)


def show_hops(title: str, rows: dict[str, Any], ways: list[str], counted: str = "Nodes") -> None:
    table = [("Hop", [str(row["hop"]) for row in rows["forward"]])]
    for direction in ways:
        name, found = direction.capitalize() if len(ways) > 1 else "Mean", rows[direction]
        table.append((name, [number(row["ratio"]) for row in found]))
        if any(row["interval"] for row in found):
            spans = [" to ".join(f"{end:z.3f}" for end in row["interval"] or []) for row in found]
            table.append(("95% interval", spans))
        table.append((counted, [f"{row['nodes']:,}" for row in found]))
    header, cells = zip(*table, strict=True)
    render.table(title, header, zip(*cells, strict=True))


def show_matrices(result: dict[str, Any]) -> None:
    classes = result["classes"]
    if len(classes) > MOST_CLASSES_PRINTED:
        render.note("The class matrices are too wide to print: see the figure or --json.")
        return
    by_row = result["show_by_row"]
    matrices = result["class_matrix_by_row" if by_row else "class_matrix"]
    whole = "each class's edges" if by_row else "all edges"
    for kind in ["directed", "undirected"] if result["directed"] else ["undirected"]:
        rows = (
            [name, *(f"{100 * share:.1f}" for share in shares)]
            for name, shares in zip(classes, matrices[kind], strict=True)
        )
        render.table(f"Class connections, {kind} (% of {whole})", ["From \\ to", *classes], rows)


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:z.4f}"
