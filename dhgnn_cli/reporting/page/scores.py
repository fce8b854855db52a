"""The topic of scores: the run that predicts, its members and references, and its rivals."""

from dataclasses import replace
from math import fsum

from dhgnn_cli.metrics import counted
from dhgnn_cli.reporting.errors import comparison_table, gain_sentences, mean_cells
from dhgnn_cli.reporting.findings import Finding, run_title
from dhgnn_cli.reporting.leaderboard import Variant, select
from dhgnn_cli.reporting.names import metric_in_sentence, metric_label, metric_named, model_title
from dhgnn_cli.reporting.page.content import Notice, Subject, Topic
from dhgnn_cli.reporting.results import GraphVersion, Results
from dhgnn_cli.reporting.scores import link_tables, node_tables
from dhgnn_cli.reporting.selection import common_metric, scores_of
from dhgnn_cli.reporting.statistics import summary
from dhgnn_cli.reporting.table import Cell, ReportTable, number, setting
from dhgnn_cli.store import RunRecord

TITLES = {"node": "Scores", "link": "Link scores"}
GOALS = {"node": "a node's label", "link": "whether two nodes are linked"}
KINDS = {
    "stack": "a weighted blend of several models",
    "trees": "boosted decision trees",
    "votes": "a count of the labels around a node",
    "dhgnn": "a graph neural network that keeps the two directions of the edges apart",
}
MEANINGS = {
    "accuracy": "Accuracy is the share of predictions that are right.",
    "auc": "AUC is how often a positive case is ranked above a negative one. Guessing gives 50.",
    "r2": "R² is the share of the label's variance that is explained. The mean would score 0.",
    "log_r2": "R² of the log is the share of variance explained, on the label's logarithm.",
    "micro_f1": "Micro F1 balances how many of the given labels are right with how many are found.",
    "macro_f1": "Macro F1 balances right and found for each class, and counts all classes alike.",
    "ap": "AP is the mean precision down a ranked list. Guessing gives the share of positives.",
    "mae": "MAE is the mean size of an error, in the label's units.",
    "rmse": "RMSE is like MAE, but weighs large errors more.",
}
SPLITS = {
    ("node", "random"): "at random",
    ("node", "given"): "as the data prescribe",
    ("node", "grouped"): "with each group kept together",
    ("node", "time"): "by time, oldest first",
    ("link", "time"): "by time, oldest first",
}


def scores_topic(subject: Subject, results: Results, task: str, errors: Finding | None) -> Topic:
    """`results` holds every version, since the leader may be of an earlier one."""
    topic = Topic(TITLES[task])
    if not (runs := subject.leaders.get(task)):
        if task == "node" and not subject.leaders:
            topic.notices.append(Notice("No model has been trained.", subject.command("train")))
        return topic
    run, hashes = runs[-1], subject.hashes
    if not subject.present(task):
        topic.title, hashes = f"{topic.title}, on an earlier version of the data", [run.data_hash]
        counts = " and ".join(counted(run.statistics[f"{n}s"], n) for n in ("node", "edge"))
        text = (
            f"The data have changed since these runs. Their scores are from a version with"
            f" {counts}, and may not hold for the present one."
        )
        topic.notices.append(Notice(text, train_command(subject, run)))
    assessed = errors.result if errors else {}
    topic.sentences += [_leader(runs, task in subject.predicting), *gain_sentences(assessed)]
    if errors and "features_only" not in assessed and subject.graph and subject.graph.columns:
        topic.sentences.append(
            "What the graph adds to the columns alone was not measured for this model."
            f" The default training measures it: {subject.command('train')}"
        )
    topic.sentences.append(_method(runs))
    if _ignores_direction(subject, run):
        topic.sentences.append("This model was trained on the edges without their direction.")
    compared = comparison_table(runs, assessed)
    others = [MEANINGS[m] for m in MEANINGS if m in run.test and m != common_metric(runs)]
    topic.tables.append(replace(compared, notes=[*compared.notes, " ".join(others)]))
    topic.tables += [_members(runs)] * bool(run.members)
    own = results.about([GraphVersion(subject.dataset, hash) for hash in hashes])
    rivals = (node_tables if task == "node" else link_tables)(own, select(own))
    topic.folded += (replace(table, title=f"Every model. {table.title}") for table in rivals)
    return topic


def headline(runs: list[RunRecord]) -> str | None:
    """The mean test score, by the metric that chose the runs."""
    values = scores_of(runs, "test", metric := common_metric(runs)).values()
    return metric_named(metric).text(summary(values)["mean"]) + "%" if values else None


def train_command(subject: Subject, run: RunRecord) -> str:
    flags = ["--task", run.task] * (run.task != "node") + ["--model", run.model]
    flags += ["--recipe", run.recipe]
    for key, value in run.overrides.items():
        flags += ["--set", f"{key}={setting(value)}"]
    flags += ["--ensemble", str(run.ensemble)] * (run.ensemble > 1)
    return subject.command("train", *flags, *["--undirected"] * _ignores_direction(subject, run))


def _ignores_direction(subject: Subject, run: RunRecord) -> bool:
    return bool(subject.graph and subject.graph.directed and not run.statistics["directed"])


def _leader(runs: list[RunRecord], predicts: bool) -> str:
    run, metric = runs[-1], common_metric(runs)
    role = "The model that predicts {}" if predicts else "The best model for {}, by validation,"
    kind = f": {KINDS[run.model]}" if run.model in KINDS else ""
    figure, meaning = headline(runs) or "undefined", MEANINGS.get(metric, "")
    scored = f"Its {metric_in_sentence(metric)} on the test set is {figure}. {meaning}"
    return f"{role.format(GOALS[run.task])} is {run_title(run)}{kind}. {scored}"


def _method(runs: list[RunRecord]) -> str:
    run, splits = runs[-1], len({run.split for run in runs})
    things = "labelled nodes" if run.task == "node" else "edges"
    how = SPLITS.get((run.task, run.protocol), "at random")
    reads = run.task == "node" and Variant.of(run, "").reads_labels
    return (
        f"The {things} were split into three sets, {how}. A model learns from the training set."
        " The validation set stops its training and chooses among models, and the test set only"
        " scores it."
        + f" The scores are means over {splits} such splits." * (splits > 1)
        + " This model takes its neighbours' known labels as inputs, but never a test label."
        * reads
    )


def _members(runs: list[RunRecord]) -> ReportTable:
    metric, rows = common_metric(runs), []
    for name in dict.fromkeys(name for run in runs for name in run.members):
        own = [(run, run.members[name]) for run in runs if name in run.members]
        weight = fsum(member["weight"] for _, member in own) / len(runs)
        rows.append([Cell(model_title(name, "")), number(weight, ".2f")])
        for part in ("val", "test"):
            rows[-1] += mean_cells([(run, member[part]) for run, member in own], [metric])
    kinds = (f"{model_title(n, '')}: {KINDS[n]}." for n in runs[-1].members if n in KINDS)
    notes = ["The weights were fitted on the validation set.", " ".join(kinds)]
    notes += [f"Left out: {name}. {why}" for run in runs for name, why in run.left_out.items()]
    header = ["Member", "Weight", "Validation", "Test"]
    return ReportTable(
        "members", f"The stack's members: {metric_label(metric)}", header, rows, notes
    )
