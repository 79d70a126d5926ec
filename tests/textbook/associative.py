"""Attentional, configural and counting models of conditioning, cue by cue. A stimulus is a string of letters."""

from collections import defaultdict


def rw_dual(p, trials):
    v = defaultdict(lambda: p["w0"])
    for trial in trials:
        total = sum(v[cue] for cue in trial.stimulus)
        yield total
        for cue in trial.stimulus if trial.seen else ():
            v[cue] += p["alpha_acquisition" if trial.outcome else "alpha_extinction"] * (trial.outcome - total)


def mackintosh(p, trials):
    v, attention = defaultdict(lambda: p["w0"]), defaultdict(lambda: p["alpha0"])
    for trial in trials:
        old = {cue: v[cue] for cue in trial.stimulus}
        yield sum(old.values())
        for cue in old if trial.seen else ():
            rest = sum(value for other, value in old.items() if other != cue)
            v[cue] += p["rate"] * attention[cue] * (trial.outcome - old[cue])
            attention[cue] += p["theta"] * (abs(trial.outcome - rest) - abs(trial.outcome - old[cue]))
            attention[cue] = min(max(attention[cue], 0.1), 1)


def pearce_hall(p, trials):
    excitation, inhibition = defaultdict(lambda: p["w0"]), defaultdict(float)
    associability = defaultdict(lambda: p["alpha0"])
    for trial in trials:
        net = sum(excitation[cue] - inhibition[cue] for cue in trial.stimulus)
        yield net
        for cue in trial.stimulus if trial.seen else ():
            if trial.outcome > net:
                excitation[cue] += p["kappa"] * associability[cue] * trial.outcome
            else:
                inhibition[cue] += p["kappa"] * associability[cue] * (net - trial.outcome)
            associability[cue] = min(1, p["eta"] * abs(trial.outcome - net) + (1 - p["eta"]) * associability[cue])


def pearce_configural(p, trials):
    strengths = defaultdict(float)
    for trial in trials:
        shown, total = frozenset(trial.stimulus), p["w0"]
        for pattern, strength in strengths.items():
            common = len(shown & pattern)
            total += common / len(shown) * common / len(pattern) * strength
        yield total
        if trial.seen:
            strengths[shown] += p["alpha"] * (trial.outcome - total)


def beta_binomial(p, trials):
    a, b = defaultdict(lambda: p["p0"] * p["prior_trials"]), defaultdict(lambda: (1 - p["p0"]) * p["prior_trials"])
    for trial in trials:
        yield sum(a[cue] for cue in trial.stimulus) / sum(a[cue] + b[cue] for cue in trial.stimulus)
        for cue in trial.stimulus if trial.seen else ():
            (a if trial.outcome else b)[cue] += 1
