"""The tables of a run or an evaluation."""

from collections.abc import Iterator

from bayesdesign.report.numbers import percent
from bayesdesign.report.page import Row, Table
from bayesdesign.scoring.intervals import proportion
from bayesdesign.scoring.validity import ERROR_RATES, goal_at, inflated_rates, weakest_model
from bayesdesign.simulation.context import Document

PLANNED = "as planned"


def each_score(document: Document) -> Iterator[tuple[Row, Document]]:
    """Every design's score on every goal, with the columns that name it."""
    for goal in document["scenario"]["goals"]:
        for design, scores in document["designs"].items():
            yield {"design": design, "goal": goal}, scores[goal]


def estimate(score: Document) -> Document:
    """The part of a score that is one estimate."""
    return {key: score[key] for key in ("value", "interval", "successes") if key in score}


def scores(document: Document) -> Table:
    rows = [
        names
        | {"value": estimate(score), "recruited": score["people"]["recruited"], "analysed": score["people"]["analysed"]}
        | {key: score.get(key) for key in (*ERROR_RATES, "inconclusive")}
        for names, score in each_score(document)
    ]
    caption = "Each goal on each design, with its 95% Monte Carlo interval, and the people in one study."
    return Table("scores", caption, rows, brief=True)


def comparisons(document: Document) -> Table:
    rows = [
        {"against": row["design"], "goal": row["goal"], "measure": row["measure"].replace("_", " ")}
        | {"value": estimate(row), "optimized is": row["verdict"]}
        for row in document.get("search", {}).get("comparisons", ())
    ]
    return Table("comparisons", "The optimised design against each named design, on new simulations.", rows, brief=True)


def confusion(document: Document) -> Table:
    rows = [
        names
        | {"true": true, "selected": selected, "count": count, "of": sum(counts.values())}
        | {"true given selected": score["inverse"].get(selected, {}).get(true)}
        for names, score in each_score(document)
        for true, counts in score.get("confusion", {}).items()
        for selected, count in counts.items()
    ]
    return Table("confusion", "The confusion matrices as counts, and their inverse.", rows)


def belief(document: Document) -> Table:
    rows = [
        names | {"model": model, "selected when true": hit, "true when selected": score["inverse"][model][model]}
        for names, score in each_score(document)
        for model, hit in score.get("by_model", {}).items()
    ]
    caption = "How often each model is found, and how far to believe it when it wins (all models being equally likely)."
    return Table("models", caption, rows, brief=len(rows) <= 8)


def outsiders(document: Document) -> Table:
    rows = [
        {"truth": truth, "design": design, "goal": goal, "generator": generator, "selected": selected}
        | {"share": proportion(count, sum(counts.values())).document()}
        for truth, designs in document.get("robustness", {}).items()
        for design, goals in designs.items()
        for goal, score in goals.items()
        for generator, counts in score.get("outsiders", {}).items()
        for selected, count in counts.items()
    ]
    return Table("outsiders", "What is selected when the data come from outside the fitted set.", rows)


def power(document: Document) -> Table:
    rows = [
        names
        | {"power": estimate(score), "perfect measurement": score.get("perfect_measurement")}
        | {"false positives": score.get("false_positive_rate"), "effect drawn": score.get("effect_size")}
        for names, score in each_score(document)
        if "statistic" in score
    ]
    caption = (
        "Power, beside the power with perfect measurement and the rate of false positives with the effect removed."
    )
    return Table("power", caption, rows, brief=True)


def drawn(document: Document) -> Table:
    rows = []
    for names, score in each_score(document):
        groups = (
            {None: score["drawn"]} if isinstance(score.get("drawn", {}).get("mean"), float) else score.get("drawn", {})
        )
        extra = {
            "mean statistic": score.get("statistic", {}).get("mean"),
            "studies without one": score.get("undefined"),
        }
        rows += [
            names | {"group": group, "true mean": v["mean"], "true SD": v["sd"]} | extra for group, v in groups.items()
        ]
    return Table("drawn", "The true values as they were really drawn, after truncation to the parameter's range.", rows)


def recovery(document: Document) -> Table:
    rows = [
        names | {"parameter": name} | {key: row.get(key) for key in ("correlation", "bias", "rmse", "at_bound")}
        for names, score in each_score(document)
        for name, row in score.get("recovery", {}).get("parameters", {}).items()
    ]
    return Table("recovery", "Recovery of every fitted parameter, and the share of its fits at a bound.", rows)


def trade_offs(document: Document) -> Table:
    rows = [
        names | {"parameter": first, "with": second, "correlation of errors": r}
        for names, score in each_score(document)
        for first, others in score.get("recovery", {}).get("trade_offs", {}).items()
        for second, r in others.items()
        if first < second
    ]
    return Table("trade_offs", "Parameters trade off where their estimation errors correlate.", rows)


def flag_counts(counts: Document) -> Row:
    """The usual flags always, and the rest where they occur."""
    return {flag: n for flag, n in counts.items() if n or flag in ("total", "failed", "degenerate", "at_bound")}


def fit_counts(document: Document) -> Table:
    rows = [
        names | {"fitted": model} | flag_counts(counts)
        for names, score in each_score(document)
        for model, counts in score["fits"].items()
    ]
    return Table(
        "fits", "Fits that failed, were degenerate or ended at a bound. Only failed fits give no estimate.", rows
    )


def truths(document: Document) -> dict[str, Document]:
    """Each truth's scores by design, the planned one first. One that only adds outside generators changes no score."""
    scenario, found = document["scenario"], {PLANNED: document["designs"]}
    for name, truth in scenario["robustness"].items():
        if truth["models"].keys() & scenario["models"].keys() or truth["noise"] != 1 or "measurement" in truth:
            found[name] = document["robustness"][name]
    return found


def robustness(document: Document) -> Table:
    rows = []
    for names, _ in each_score(document) if "robustness" in document else ():
        design, goal = names.values()
        rows.append(names | {truth: estimate(scores[design][goal]) for truth, scores in truths(document).items()})
        for truth, scores in truths(document).items():
            score = scores[design][goal]
            for key in inflated_rates(score, document["scenario"]["goals"][goal]):
                rows[-1][f"{truth}: {ERROR_RATES[key]}"] = score[key]
        for truth, scores in document["robustness"].items():
            for generator, counts in scores[design][goal].get("outsiders", {}).items():
                usual = max(counts, key=counts.get)
                rows[-1][f"{truth}: {generator}"] = f"{percent(counts[usual] / sum(counts.values()))} as {usual}"
    return Table("robustness", "Every design under each truth. The analysis stays as planned.", rows, brief=True)


def designs(document: Document) -> Table:
    rows = [
        {"design": name, "trials": about["trials"], "scored": about["scored_trials"]["mean"]}
        | {f"outcomes ({key})": value for key, value in (about["outcomes"] or {}).items()}
        | {"longest run": about["longest_run"] if len(about["types"]) > 1 else None}
        for name, about in document["descriptions"].items()
    ]
    return Table("designs", "What one participant gets, over many drawn sequences.", rows, brief=True)


def stages(document: Document) -> Table:
    rows = [
        {"design": name, "stage": s, "trials": stage["trials"], "P(CS)": stage["p_cs"], "P(US|CS)": stage["p_us"]}
        for name, about in document["descriptions"].items()
        for s, stage in enumerate(about["stages"], 1)
        if not about["options"]
    ]
    return Table("stages", "Each stage's probabilities, as they come out in the drawn sequences.", rows)


def scored_trials(document: Document) -> Table:
    rows = [
        {"design": name, "stage": s, "cue": cue, "scored trials": count}
        for name, about in document["descriptions"].items()
        for s, stage in enumerate(about["stages"], 1)
        for cue, count in stage["scored"].items()
    ]
    return Table("scored_trials", "Mean scored trials per cue and stage. A cue's trials include its compounds.", rows)


def history(document: Document) -> Table:
    steps = document.get("search", {}).get("history", ())
    rows = [
        {"iteration": i} | {f"goal {k}": v for k, v in (step["goals"] or {}).items()} for i, step in enumerate(steps, 1)
    ]
    return Table("search", "The search's rough score of each design that it tried.", rows)


def sweep_row(cell: Document, goal: Document) -> Row:
    """One cell of a sweep."""
    row = {"design": cell["design"], "goal": cell["goal"], **cell["at"], "value": estimate(cell)}
    if weakest := weakest_model(cell, goal_at(goal, cell)):
        row |= {"weakest model": weakest, "found": cell["by_model"][weakest]}
    row |= {"analysed": cell["people"]["analysed"], "cost": cell["cost"]}
    row |= {words: cell.get(key) for key, words in ERROR_RATES.items()}
    counts = cell["fits"].values()
    return row | {flag: sum(each[flag] for each in counts) for flag in ("failed", "degenerate", "at_bound")}


def sweep(document: Document) -> Table:
    goals = document["scenario"]["goals"]
    rows = [sweep_row(cell, goals[cell["goal"]]) for cell in document.get("sweep", {}).get("cells", ())]
    return Table("sweep", "Every cell of the sweep, with the number of its fits that were flagged.", rows, brief=True)
