from typing import Annotated, Any

from typer import Option

from dhgnn_cli.cli import options, render

SHOWN = 10


def command(
    dataset: options.RunDataset = None,
    node_id: Annotated[
        str | None, Option("--id", help="Explain this node's prediction instead of the run.")
    ] = None,
    task: options.Task = None,
    model: options.RunModel = None,
    run: options.Run = None,
    device: options.Device = None,
    threads: options.Threads = None,
    as_json: options.Json = False,
    runs_dir: options.RunsDir = options.DEFAULT_RUNS_DIR,
    data_dir: options.DataDir = None,
) -> None:
    """Show what each input is worth to the run that predicts, or what drove one prediction."""
    from dhgnn_cli.cli.stored_run import open_runs
    from dhgnn_cli.experiments.reasons import explain_node
    from dhgnn_cli.experiments.worth import explain_run
    from dhgnn_cli.models.estimator import Context

    context, name = Context(device=device, threads=threads), str(task or "node")
    graph, (found,) = open_runs(dataset, name, model, run, False, context, runs_dir, data_dir)
    if node_id is not None:
        (render.as_json if as_json else _show_node)(explain_node(graph, found.final(), node_id))
        return
    analysis = explain_run(graph, found)
    found.store.save_analysis(analysis)
    (render.as_json if as_json else _show_run)(analysis.result)


def _signed(value: float | None, form: str = "+z.2f") -> str:
    return "–" if value is None else format(value, form)


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _show_run(result: dict[str, Any]) -> None:
    metric = result["metric"]
    render.table(
        f"{result['model']} on {result['dataset']}, split {result['split']}: validation {metric}"
        f" {_signed(result['score'], '.2f')}, and what is lost when an input is shuffled",
        ["input", "kind", f"{metric} lost", "loss gained"],
        (
            [own["name"], own["kind"], _signed(own["worth"], "z.2f"), _signed(own["loss"], "z.3f")]
            for own in result["inputs"]
        ),
        text_columns=2,
    )
    render.say("Inputs that say the same thing cover for each other, and then each seems minor.")


def _show_node(result: dict[str, Any]) -> None:
    if "confidence" in result:
        detail = f"confidence {result['confidence']:.2f}"
    else:
        detail = f"90% interval {_text(result['low'])} to {_text(result['high'])}"
    known = "" if result["label"] is None else f" Its label is {_text(result['label'])}."
    said = f"{result['model']} predicts {_text(result['prediction'])} for {result['id']}"
    render.say(f"{said}, with {detail}.{known}\n")
    if result["columns"]:
        render.table(
            "Columns, against a typical value",
            ["column", "value", "effect"],
            (
                [
                    own["name"],
                    "(on its edges)" if own["kind"] == "edge column" else _text(own["value"]),
                    _signed(own["effect"], "+z.3g"),
                ]
                for own in result["columns"][:SHOWN]
            ),
            text_columns=2,
        )
    if shown := result["neighbours"][:SHOWN]:
        render.table(
            f"Neighbours, against being without each ({len(shown)} of {result['degree']:,})",
            ["id", "edge", "label", "effect"],
            (
                [n["id"], n["direction"], _text(n["label"]), _signed(n["effect"], "+z.3g")]
                for n in shown
            ),
            text_columns=3,
        )
    render.say(
        f"Effects are in {result['unit']}, measured on {result['nodes_used']:,} nodes nearby."
    )
